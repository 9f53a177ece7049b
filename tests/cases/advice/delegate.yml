apply-not-delegated: delegate_to
calm-out-on-every-run: only for an update
limited-first-of-the-group: tied to another host
once-in-each-batch: a play of its own
once-on-every-node: 'run_once: true'
served-hard-coded: that very node
served-no-serial: 'serial: 1'
apply-delegated-to-a-group: and not of a group
