<?xml version='1.0' encoding='utf-8'?>
<testsuite name="p.yml" tests="4" failures="1" errors="0" skipped="0" time="12.232"><testcase name="dry_run" classname="p_yml" time="2.253" /><testcase name="runs" classname="p_yml" time="2.621" /><testcase name="idempotent" classname="p_yml" time="2.194" /><testcase name="heals" classname="p_yml" time="5.164"><failure message="it did not repair 1 of 2 manual changes">it did not repair 1 of 2 manual changes
On node1 the lab changed a=1 to a=2 in /etc/a, and the playbook did not repair it.
The task "copy" (p.yml:5) should repair that.
The task does its work only once. Check its when: and force:, and whether it is a handler. If that is intended, add --ignore /etc/a</failure></testcase></testsuite>