maintenance-ended-only-in-rescue: under always
fraction-checked-after-int: turns that into 7
