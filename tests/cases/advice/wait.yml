dead-check-in-a-handler: In a handler
state-hard-coded: installs that variable
state-no-flush: flush_handlers
waited-only-the-port: an open port
waited-pause: after a pause is not enough
waited-too-few-retries: retries times delay
