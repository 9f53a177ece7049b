- name: The shop runs with the agreed settings
  hosts: web
  become: true
  gather_facts: false
  roles:
    - shop
  # These run after the role's handlers, so a shop that has just been restarted is left alone.
  post_tasks:
    - name: The shop answers with the settings that it was given
      ansible.builtin.uri:
        url: http://127.0.0.1:8080/
        return_content: true
      register: page
      check_mode: false
      changed_when: page.stdout != lookup('ansible.builtin.template', 'roles/shop/templates/shop.conf.j2')
      notify: Restart shop
