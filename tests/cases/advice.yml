# Words that the advice for each wrong answer of the course has to hold.
inventory:
  apply-no-children: :children
  inherited-hard-coded: not nodes under [prod]
  prod-staging-too: staging stays outside
ad-hoc:
  apply-no-root: a group, -b
  apply-shell-appends: shell command would repeat
  state-all: nodes of db, and only there
  state-hard-coded: not all or a node
first-playbook:
  apply-no-become: 'site.yml:5: This task needs root'
  apply-silenced-shell: only hides a change
  state-decimal-mode: 'site.yml:10: mode: 750 is read'
  state-hard-coded: instead of typing the whole file
  state-no-regexp: Without regexp
broken-playbook:
  again-still-a-command: A command runs every time
  apply-silenced: 'changed_when: false only hides'
  state-hard-coded: instead of a node
  state-owner: instead of changing the owner
packages:
  followed-hard-coded: instead of typing the names
  followed-latest: 'state: latest upgrades'
  state-not-removed: does not remove it
users:
  followed-hard-coded: instead of typing the accounts
  state-last-key-only: keeps only the last
  state-no-append: 'append: true'
edit-config:
  followed-hard-coded: instead of typing their values
  state-equal-markers: one marker
  state-no-regexp: Without regexp
  state-wide-regexp: start a regexp with ^
layers:
  inherited-hard-coded: Move it to group_vars/all
  inherited-role: widest layer
  state-whole-group: the layer that the task names
facts:
  apply-no-default: default('none')
  apply-no-facts: gather
  followed-hard-coded: instead of typing it
  state-mistyped-fact: hides a mistyped name
conditions:
  apply-text-flag: sale | bool
  ended-never-removed: leaves the old file
  started-hard-coded: instead of a node's name
  state-no-group: both conditions
commands:
  again-question-reported: only asks
  apply-silenced: only hides a change
  followed-hard-coded: instead of typing the number
  followed-no-guard: exactly once
templates:
  again-timestamp: Leave times
  followed-hard-coded: instead of typing the goods
  followed-own-quotes: no quotes of your own
  state-bare-true: small letters
script-to-playbook:
  again-restart-always: belongs in a handler
  apply-silent-restart: 'changed_when: false only hides'
  repaired-hard-coded: keep the service started
  repaired-no-notify: through a handler
unit:
  followed-hard-coded: instead of typing the port
  followed-no-daemon-reload: 'daemon_reload: true'
  survives-not-enabled: 'enabled: true'
validate:
  kept-checked-too-late: after the file was replaced
  refused-ignored: do not ignore
  refused-no-validate: 'Add validate:'
  state-hard-coded: instead of typing a safe number
release:
  followed-creates-without-version: 'also into creates:'
  followed-hard-coded: instead of typing the number
  refused-no-checksum: a checksum
schedule:
  followed-hard-coded: instead of typing it
  followed-time-in-the-name: out of the name
  heals-written-once: 'force: false'
  state-every-minute: Set minute
web-server:
  moved-hard-coded: from the variables
  state-no-notify: notify a handler
  survived-not-enabled: 'enabled: true'
own-role:
  overridden-vars-for-defaults: not in vars/
  reused-hard-coded: instead of naming the two sites
  state-used-once: Use the role twice
vault:
  encrypted-hard-coded: instead of typing it
  encrypted-plain-text: Encrypt the vault
  quiet-no-no-log: 'no_log: true'
  state-readable: Anyone on the node
galaxy:
  apply-no-name: 'name: banner'
  state-hard-coded: instead of writing the file yourself
  state-unpinned: Pin it
rescue:
  refused-ignore-errors: ignore_errors hides
  refused-silent-rescue: does not end with the module fail
  restored-hard-coded: instead of typing a release
balancer:
  apply-no-facts: earlier play
  grown-hard-coded: instead of typing the backends
  survivor-no-if: is down has no facts
rolling:
  refused-no-check: Run shop-health
  state-hard-coded: instead of typing a version
  stopped-no-serial: 'serial: 1'
  stopped-two-at-a-time: A larger batch
capstone:
  followed-hard-coded: instead of typing it
  resumes-lost-handler: 'force_handlers: true'
  survives-no-install: '[Install]'
