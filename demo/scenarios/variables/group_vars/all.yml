workers: 1
country: no  # Meant as Norway.
