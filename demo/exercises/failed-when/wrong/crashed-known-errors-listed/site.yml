- name: The shop has its new prices
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Import the new prices
      ansible.builtin.command: shop-import
      register: result
      changed_when: "'imported' in result.stdout"
      failed_when: result.rc > 1 or 'ERROR' in result.stdout or 'locked' in result.stderr
