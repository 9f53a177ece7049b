calm-restarts-always: had the right settings already
recovered-hard-coded-node: one node or one setting
refused-ignore-errors: its failure may be hidden
served-only-force-handlers: what is different about this node
tested-in-a-handler: cannot be a handler
apply-no-such-field: has no field stdout
