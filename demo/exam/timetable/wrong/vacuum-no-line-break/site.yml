- name: The jobs are scheduled
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: The report runs in working hours
      ansible.builtin.cron:
        name: shop-report
        user: reports
        minute: "*/{{ report_minutes }}"
        hour: 9-17
        weekday: 1-5
        job: /usr/local/bin/shop-report
      when: "'web' in group_names"

    - name: The vacuum runs on Sundays
      ansible.builtin.copy:
        dest: /etc/cron.d/vacuum
        content: 15 3 * * 0 root /usr/local/bin/shop-vacuum
        mode: "0644"
      when: "'db' in group_names"

    - name: The old job is gone
      ansible.builtin.lineinfile:
        path: /etc/cron.d/shop
        regexp: /shop-sync$
        state: absent
