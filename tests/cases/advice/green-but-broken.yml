healed-hard-coded: whatever value
healed-only-replaces: deleted the line
honest-changed-when-left: changed_when
kept-the-spare-host: more than its own line
red-failed-when-left: hide the failure
red-trial-in-a-handler: only after a change
