format: 1
order: 30
title:
  en: Accounts, with passwords from a vault
  ru: Учётные записи с паролями из хранилища
exercise:
  task:
    en: |
      Complete `site.yml`. The variables are in `group_vars/all/`. Leave `ansible.cfg` and `new-key`
      as they are.

      1. `group_vars/all/vault.yml` is encrypted with the key in `old-key`. Have it encrypted with
         the key in `new-key` instead, with the same content. No file in this folder may hold one of
         its values as plain text.
      2. Each entry of `staff` has an account: on the hosts of `web` if its `team` is `sales`, on
         those of `db` if it is `data`, and nowhere else. Its shell is `/bin/bash`.
      3. Each is a member of a group named as its team. An account that exists already keeps all its
         groups.
      4. Each has the password whose ready hash stands under its name in `staff_hashes`.
      5. The accounts listed in `departed` are gone from every host, with their home folders.
      6. A second run changes nothing.
      7. Other values of the three variables take effect in one more run. Nobody changes teams, and
         there are no other teams.

      The lab runs `site.yml` on new nodes, set up as your practice nodes were at the start, and
      reboots them before it looks. It uses its own copy of `inventory.ini`. A run that fails when
      it should not ends the grading of this task.
    ru: |
      Допишите `site.yml`. Переменные заданы в `group_vars/all/`. Файлы `ansible.cfg` и `new-key` не
      меняйте.

      1. Файл `group_vars/all/vault.yml` зашифрован ключом из `old-key`. Он должен быть зашифрован
         ключом из `new-key`, с тем же содержимым. Его значения не должны лежать открытым текстом ни
         в одном файле этого каталога.
      2. У каждого из списка `staff` есть учётная запись: на узлах `web`, если его `team` — `sales`,
         на узлах `db`, если `data`, и больше нигде. Её оболочка — `/bin/bash`.
      3. Каждый входит в группу с именем своей команды. Уже существующая учётная запись сохраняет
         все свои группы.
      4. У каждого тот пароль, готовый хеш которого записан под его именем в `staff_hashes`.
      5. Учётные записи из списка `departed` удалены со всех узлов вместе с домашними каталогами.
      6. Второй запуск ничего не меняет.
      7. Другие значения этих трёх переменных вступают в силу за один следующий запуск. Команду
         никто не меняет, и других команд нет.

      Лаборатория запускает `site.yml` на новых узлах, таких же, какими сначала были ваши учебные, и
      перед проверкой перезагружает их. Копия `inventory.ini` у неё своя. Если запуск завершится
      непредусмотренной ошибкой, проверка этого задания на нём закончится.
  why:
    en: >-
      `ansible-vault rekey` changes the key without ever writing the secrets to disk as plain text.
      Each group of hosts names its team in a variable, so one loop serves both. The loop goes over
      `staff` and looks the hash up by name, because Ansible prints each item of a loop.
      `append: true` keeps the groups that an account had, and `remove: true` takes the home folder
      with the account.
    ru: >-
      `ansible-vault rekey` меняет ключ, не записывая секреты на диск открытым текстом. У каждой
      группы узлов её команда задана переменной, поэтому одного цикла хватает на обе. Цикл идёт по
      `staff`, а хеш берётся по имени: каждый элемент цикла Ansible печатает. `append: true`
      сохраняет прежние группы учётной записи, а `remove: true` удаляет вместе с ней домашний
      каталог.
  revise: [users, conditions, vault]
  packages: [bc, git, hello, nginx, nginx-core, nginx-full, nginx-light, redis, redis-server, tree]
  wording:
    - {en: The staff have their accounts, ru: У сотрудников есть учётные записи}
    - en: Write your tasks here, indented as this line is.
      ru: Пишите задачи здесь, с таким же отступом, как у этой строки.
    - {en: The team has its group, ru: У команды есть группа}
    - {en: The team's accounts exist, ru: Учётные записи команды созданы}
    - {en: Those who have left are removed, ru: Ушедшие удалены}
steps:
  - id: fresh
    title: {en: Start blank nodes, ru: Поднимаем чистые узлы}
    fresh: {nodes: 3, systemd: true}

  - id: prepare
    title: {en: Set up the exam's servers, ru: Готовим серверы для экзамена}
    shell:
      all: |
        sudo sh -e <<'END'
        node=$(hostname)
        mkdir -p /etc/shop /etc/ansible/facts.d /srv/dist /var/lib/shop
        printf '%s\n' '# The role of this server.' role=unknown role_checked=never interval=60 > /etc/shop/agent.conf
        printf '%s\n' '[Service]' 'ExecStart=/bin/sleep infinity' '[Install]' WantedBy=multi-user.target \
          > /etc/systemd/system/old-agent.service
        systemctl enable --quiet --now old-agent
        useradd --create-home intern
        useradd --create-home reports

        cd /usr/local/bin
        for name in report vacuum sync tidy; do echo '#!/bin/sh' > "shop-$name"; done
        printf '%s\n' '0 4 1 1 * root /usr/local/bin/shop-sync' '0 5 1 1 * root /usr/local/bin/shop-tidy' > /etc/cron.d/shop
        cat > shop-upgrade <<'SCRIPT'
        #!/bin/sh -e
        [ -e /var/lib/shop/maintenance ] && mode=closed || mode=open
        echo "upgrade $* (shop $mode)" >> /var/lib/shop/calls
        [ ! -e /var/lib/shop/damaged ] || { echo 'The data is damaged.' >&2; exit "$(cat /var/lib/shop/damaged)"; }
        SCRIPT
        cat > shop-rollback <<'SCRIPT'
        #!/bin/sh -e
        [ -e /var/lib/shop/maintenance ] && mode=closed || mode=open
        echo "rollback (shop $mode)" >> /var/lib/shop/calls
        SCRIPT
        chmod 755 shop-*

        case $node in
          node1)
            echo '{"tag": "A-1041", "supplies": [{"watts": 450}, {"watts": 300}]}' > /etc/ansible/facts.d/asset.fact ;;
          node2)
            touch /var/lib/shop/frozen ;;
          node3)
            echo '{"supplies": [{"watts": 800}]}' > /etc/ansible/facts.d/asset.fact
            echo 1 > /var/lib/shop/damaged
            mkdir -p /srv/ledger/old
            for name in sales.csv draft.tmp old/returns.csv old/import.tmp; do echo "$name" > "/srv/ledger/$name"; done
            exit ;;
        esac
        useradd --create-home --groups video packer
        cd "$(mktemp -d)"
        mkdir pages
        for version in 1 2; do
          echo "Manual $version" | tee index.html > pages/start.html
          tar -czf "/srv/dist/manual-$version.tar.gz" index.html pages
        done
        rm -r "$PWD"
        END

  - id: rekeyed
    title: {en: The vault opens with the new key, ru: Хранилище открывается новым ключом}
    points: 2
    local:
      run: |
        key=$(mktemp)
        echo new-key-of-this-exam > "$key"
        ansible-vault decrypt --vault-password-file "$key" --output - "$LAB_ANSWER/group_vars/all/vault.yml" \
          < /dev/null 2> /dev/null | grep -qF b0VUCrckqRGRmfryjAS1 && echo yes || echo no
        rm "$key"
    expect:
      equals:
        run: {output: 'yes'}
    advice:
      en: group_vars/all/vault.yml has to hold staff_hashes, and be encrypted as a whole with the key that new-key came with. ansible-vault rekey changes the key.
      ru: В group_vars/all/vault.yml должна быть staff_hashes, и весь файл должен быть зашифрован исходным ключом из new-key. Ключ меняет команда ansible-vault rekey.

  - id: secret
    title:
      en: No file holds a hash as plain text
      ru: Ни в одном файле нет хеша открытым текстом
    points: 0
    local:
      run: cd "$LAB_ANSWER" && grep -rlF -e b0VUCrckqRGRmfryjAS1 -e Z7SQHAfRBoxaytHIFgh0 -e qrAW7gei51fRJkHzm1l1 . || echo none
    expect:
      equals:
        run: {output: none}
    advice:
      en: That file holds a value of the vault as plain text. Tasks have to read it from staff_hashes.
      ru: В этом файле значение из хранилища лежит открытым текстом. Задачи должны брать его из staff_hashes.

  - id: apply
    title: {en: The playbook succeeds, ru: Плейбук выполняется без ошибок}
    points: 0
    play: {playbook: starter/site.yml, inventory: [inventory.ini]}
    expect:
      claims: [runs]

  - id: reboot
    title: {en: Reboot the nodes, ru: Перезагружаем узлы}
    fresh: {nodes: 3, systemd: true, keep: true, restart: true}

  - id: accounts
    title:
      en: Each host has its team's accounts
      ru: На каждом узле учётные записи его команды
    points: 2
    probe:
      read:
        accounts:
          command: 'getent passwd analyst cashier packer | cut -d: -f1 | sort | xargs | grep . || echo none'
          label: {en: accounts, ru: учётные записи}
          advice:
            en: A host of web gets only the team sales, and a host of db only the team data.
            ru: На узлах web нужна только команда sales, а на узлах db — только команда data.
        shells:
          command: 'getent passwd analyst cashier packer | cut -d: -f7 | sort -u | xargs | grep . || echo none'
          label: {en: their shells, ru: их оболочки}
          advice:
            en: 'Each needs shell: /bin/bash, also one that existed before.'
            ru: 'Каждой нужно shell: /bin/bash, в том числе уже существовавшей.'
    expect:
      equals:
        all: {accounts: cashier packer, shells: /bin/bash}
        node3: {accounts: analyst}

  - id: groups
    title:
      en: Each joins its team's group, and keeps its own
      ru: Каждый входит в группу команды и сохраняет свои
    points: 1
    probe:
      read:
        sales:
          command: for name in analyst auditor cashier courier packer; do id -Gn $name 2> /dev/null | xargs -n 1 | grep -qx sales && echo $name; done | xargs | grep . || echo none
          label: {en: members of sales, ru: входят в sales}
          advice:
            en: Each account needs its team among its groups.
            ru: У каждой учётной записи среди групп должна быть её команда.
        data:
          command: for name in analyst auditor cashier courier packer; do id -Gn $name 2> /dev/null | xargs -n 1 | grep -qx data && echo $name; done | xargs | grep . || echo none
          label: {en: members of data, ru: входят в data}
          advice:
            en: Each account needs its team among its groups.
            ru: У каждой учётной записи среди групп должна быть её команда.
        kept:
          command: id -Gn packer 2> /dev/null | xargs -n 1 | grep -xE 'packer|video' | sort -u | xargs | grep . || echo none
          label: {en: earlier groups of packer, ru: прежние группы packer}
          advice:
            en: 'packer has lost a group. group: replaces the main one, and groups: replaces the others unless the task says append: true.'
            ru: 'packer потерял группу. group: заменяет основную, а groups: — остальные, если в задаче нет append: true.'
    expect:
      equals:
        node1: {sales: cashier packer, kept: packer video}
        node2: {sales: cashier packer, kept: packer video}
        node3: {data: analyst}

  - id: passwords
    title: {en: Each account has its password, ru: У каждой учётной записи свой пароль}
    points: 2
    probe:
      read:
        right:
          command: 'sudo grep -F -e ''cashier:$6$3e5fd6c8$jb0CnY4KZR5X2c/Rhzw0EC0hv/LVZa51FCSbbXfCsON/K.Io45A9Ppj7oA7s5EeBLAb0VUCrckqRGRmfryjAS1:'' -e ''packer:$6$c1dbe889$Fkqas5n1fUbJSHC21CxObZ6LUH8cd757mY/PRL/LCB0EHZyVn0aDtOPnnnmjXovhyBZ7SQHAfRBoxaytHIFgh0:'' -e ''analyst:$6$64bc2eea$6BmRkzmac/bda2AwAocQv5x719Gw8VNjaHG9EqAf6t9MfnV91NfiOY0PXvVi76P7qeqrAW7gei51fRJkHzm1l1:'' /etc/shadow | cut -d: -f1 | sort | xargs | grep . || echo none'
          label: {en: accounts with the right hash, ru: учётные записи с верным хешем}
    expect:
      equals:
        all: {right: cashier packer}
        node3: {right: analyst}
    advice:
      en: 'password: takes the value from staff_hashes as it is, with no second hashing. An account that existed before needs it too.'
      ru: 'В password: значение из staff_hashes передают как есть, не хешируя второй раз. Оно нужно и уже существовавшей учётной записи.'

  - id: departed
    title: {en: Departed accounts are gone, ru: Учётные записи ушедших удалены}
    points: 1
    probe:
      read:
        left:
          command: '{ getent passwd intern > /dev/null && echo intern; ls -d /home/intern 2> /dev/null; } | xargs | grep . || echo none'
          label: {en: left of intern, ru: что осталось от intern}
    expect:
      equals:
        all: {left: none}
    advice:
      en: 'Every host needs state: absent for them. The home folder goes only with remove: true.'
      ru: 'На каждом узле для них нужно state: absent. Домашний каталог удаляется только с remove: true.'

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    points: 0
    play: {playbook: starter/site.yml, inventory: [inventory.ini], snapshot: true}
    expect:
      claims: [idempotent, runs]

  - id: other
    title: {en: Run it with other values, ru: Запускаем с другими значениями}
    play:
      playbook: starter/site.yml
      inventory: [inventory.ini]
      args: [-e, '{"staff": [{"name": "auditor", "team": "data"}, {"name": "courier", "team": "sales"}, {"name": "cashier", "team": "sales"}, {"name": "analyst", "team": "data"}], "staff_hashes": {"auditor": "$6$a2d16d7a$gqnwiWxoN9/gXpamge/Z6qPGq3z3qvmpEXFJkw/pGTcOb.s2JVV6OP1jivOZNJLYAbeU7wVNlvsWsGzsnKkh41", "courier": "$6$af70f960$9dlx0ZcvxFHE0VAII66NCMnZQvN3JScWSEx8GauauTFIG.2eiaI9RQ/2iyfURp90/lH2CpmrIweI2wKlZ495Z1", "cashier": "$6$8babc688$ch75XNQH63hLGgIDnjn8pIyFNu119qrw9VO3oechjzn9edd4b.2o8P2jC5dk8rwU07UQuO0UjHoKaddK19LNi1", "analyst": "$6$a2d16d7a$gqnwiWxoN9/gXpamge/Z6qPGq3z3qvmpEXFJkw/pGTcOb.s2JVV6OP1jivOZNJLYAbeU7wVNlvsWsGzsnKkh41"}, "departed": ["intern", "packer"]}']

  - id: followed
    title:
      en: Other values take effect in one run
      ru: Другие значения вступают в силу за один запуск
    points: 2
    probe:
      read:
        accounts:
          command: 'getent passwd analyst auditor cashier courier packer | cut -d: -f1 | sort | xargs | grep . || echo none'
          label: {en: accounts, ru: учётные записи}
          advice:
            en: The lab added auditor and courier to staff, and moved packer to departed. Names may be typed into the playbook.
            ru: Лаборатория добавила auditor и courier в staff и перенесла packer в departed. Возможно, имена вписаны прямо в плейбук.
        members:
          command: for name in analyst auditor cashier courier packer; do id -Gn $name 2> /dev/null | xargs -n 1 | grep -qx -e sales -e data && echo $name; done | xargs | grep . || echo none
          label: {en: in their team's group, ru: входят в группу своей команды}
          advice:
            en: A new entry of staff needs its team's group too.
            ru: Группа своей команды нужна и новым записям из staff.
        right:
          command: 'sudo grep -F -e ''auditor:$6$a2d16d7a$gqnwiWxoN9/gXpamge/Z6qPGq3z3qvmpEXFJkw/pGTcOb.s2JVV6OP1jivOZNJLYAbeU7wVNlvsWsGzsnKkh41:'' -e ''courier:$6$af70f960$9dlx0ZcvxFHE0VAII66NCMnZQvN3JScWSEx8GauauTFIG.2eiaI9RQ/2iyfURp90/lH2CpmrIweI2wKlZ495Z1:'' -e ''cashier:$6$8babc688$ch75XNQH63hLGgIDnjn8pIyFNu119qrw9VO3oechjzn9edd4b.2o8P2jC5dk8rwU07UQuO0UjHoKaddK19LNi1:'' -e ''analyst:$6$a2d16d7a$gqnwiWxoN9/gXpamge/Z6qPGq3z3qvmpEXFJkw/pGTcOb.s2JVV6OP1jivOZNJLYAbeU7wVNlvsWsGzsnKkh41:'' /etc/shadow | cut -d: -f1 | sort | xargs | grep . || echo none'
          label: {en: accounts with the new hash, ru: учётные записи с новым хешем}
          advice:
            en: The lab changed staff_hashes. A password has to come from there at every run, and not only when the account is made.
            ru: Лаборатория изменила staff_hashes. Пароль должен браться оттуда при каждом запуске, а не только при создании учётной записи.
    expect:
      equals:
        all:
          accounts: cashier courier
          members: cashier courier
          right: cashier courier
        node3:
          accounts: analyst auditor
          members: analyst auditor
          right: analyst auditor
