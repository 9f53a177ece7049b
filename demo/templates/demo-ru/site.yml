# Описание состояния: каким должен быть каждый узел. Команд в нём нет.
- name: Приложение настроено
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Пользователь appuser существует
      ansible.builtin.user:
        name: appuser

    - name: Каталог принадлежит appuser
      ansible.builtin.file:
        path: /opt/app
        state: directory
        owner: appuser
        mode: "0755"

    - name: В конфигурации нужные значения
      ansible.builtin.copy:
        dest: /opt/app/app.conf
        mode: "0644"
        content: |
          port=8080
          workers=2
          timeout=30
