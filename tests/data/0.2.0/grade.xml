<?xml version='1.0' encoding='utf-8'?>
<testsuite name="first-playbook" tests="7" failures="1" errors="0" skipped="6" time="0.000"><testcase name="syntax" classname="first-playbook" time="0.000"><failure message="Not passed yet. Ansible cannot read the playbook.">Not passed yet. Ansible cannot read the playbook.
[ERROR]: YAML parsing failed: Tabs are usually invalid in YAML.
Origin: first-playbook/site.yml:2:1
1 - hosts: all
2  tasks: []
  ^ column 1

first-playbook/site.yml:2: There is a tab in this line. YAML indents with spaces only: replace it,
and set your editor to insert spaces.</failure></testcase><testcase name="dry-run" classname="first-playbook" time="0.000"><skipped message="not reached">not reached</skipped></testcase><testcase name="apply" classname="first-playbook" time="0.000"><skipped message="not reached">not reached</skipped></testcase><testcase name="state" classname="first-playbook" time="0.000"><skipped message="not reached">not reached</skipped></testcase><testcase name="again" classname="first-playbook" time="0.000"><skipped message="not reached">not reached</skipped></testcase><testcase name="limits-state" classname="first-playbook" time="0.000"><skipped message="not reached">not reached</skipped></testcase><testcase name="files-state" classname="first-playbook" time="0.000"><skipped message="not reached">not reached</skipped></testcase></testsuite>