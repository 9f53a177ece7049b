- name: Every node has a real TOML parser
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: read-toml is installed
      ansible.builtin.copy:
        dest: /usr/local/bin/read-toml
        mode: "0755"
        content: |
          #!/usr/bin/python3
          import sys, tomllib
          try:
              value = tomllib.load(open(f"/etc/{sys.argv[1]}.toml", "rb"))[sys.argv[2]]
          except tomllib.TOMLDecodeError:
              value = "invalid TOML"
          text = str(value[0] if isinstance(value, list) else value)
          print("".join(c if c.isascii() else f"U+{ord(c):X}" for c in text))
