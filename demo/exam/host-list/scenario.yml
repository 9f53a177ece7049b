format: 1
order: 40
title: {en: A list of all hosts, ru: Список всех узлов}
exercise:
  task:
    en: |
      Write `site.yml`.

      1. Every host of the inventory has the file `/etc/shop/hosts`. It belongs to root, with the
         mode `0644`.
      2. The file has one line for each host of the inventory, in any order. Besides these it may
         have only comments, after `#`, and blank lines.
      3. A line has three fields, with spaces between them: the host's IPv4 address on its default
         route, its own name, as `hostname` prints it there, and its name in the inventory.
      4. A second run changes nothing.
      5. With another inventory, one more run makes the file right for that one. It may have other
         names, other groups and fewer hosts.

      An address may change at a reboot. The lab expects those that the hosts had during the run.

      The lab runs `site.yml` on new nodes, set up as your practice nodes were at the start, and
      reboots them before it looks. It uses its own copy of `inventory.ini`. A run that fails when
      it should not ends the grading of this task.
    ru: |
      Напишите `site.yml`.

      1. На каждом узле инвентаря есть файл `/etc/shop/hosts`. Он принадлежит root, его права —
         `0644`.
      2. В файле по одной строке на каждый узел инвентаря, в любом порядке. Кроме них допустимы
         только комментарии после `#` и пустые строки.
      3. В строке три поля через пробел: IPv4-адрес узла на маршруте по умолчанию, его собственное
         имя, как его печатает на нём `hostname`, и его имя в инвентаре.
      4. Второй запуск ничего не меняет.
      5. С другим инвентарём один следующий запуск приводит файл в соответствие с ним. Там могут
         быть другие имена, другие группы и меньше узлов.

      При перезагрузке адрес может смениться. Лаборатория ждёт те адреса, что были у узлов во время
      запуска.

      Лаборатория запускает `site.yml` на новых узлах, таких же, какими сначала были ваши учебные, и
      перед проверкой перезагружает их. Копия `inventory.ini` у неё своя. Если запуск завершится
      непредусмотренной ошибкой, проверка этого задания на нём закончится.
  why:
    en: >-
      The play gathers facts from every host before its first task, so each host's template can read
      the others' through `hostvars`. Inside the loop, a bare `ansible_facts` still means the host
      that gets the file. `groups['all']` covers any inventory, whatever its groups are called. The
      file is written whole, so a host that leaves the inventory leaves the file too.
    ru: >-
      Play собирает факты со всех узлов до первой задачи, поэтому шаблон каждого узла может
      прочитать чужие через `hostvars`. Просто `ansible_facts` и внутри цикла означает тот узел, на
      который пишется файл. `groups['all']` подходит к любому инвентарю, как бы ни назывались его
      группы. Файл пишется целиком, поэтому узел, убранный из инвентаря, пропадает и из файла.
  revise: [facts, templates, balancer]
  packages: [bc, git, hello, nginx, nginx-core, nginx-full, nginx-light, redis, redis-server, tree]
  wording:
    - {en: Write your playbook here., ru: Напишите здесь свой плейбук.}
    - {en: Every host knows the others, ru: Каждый узел знает остальные}
    - {en: The list is written, ru: Список записан}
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

  - id: apply
    title: {en: The playbook succeeds, ru: Плейбук выполняется без ошибок}
    points: 0
    play: {playbook: starter/site.yml, inventory: [inventory.ini]}
    expect:
      claims: [runs]

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    points: 0
    play: {playbook: starter/site.yml, inventory: [inventory.ini], snapshot: true}
    expect:
      claims: [idempotent, runs]

  - id: note
    title:
      en: Note the addresses before the reboot
      ru: Запоминаем адреса до перезагрузки
    shell: {all: hostname -I > /var/tmp/addresses}

  - id: reboot
    title: {en: Reboot the nodes, ru: Перезагружаем узлы}
    fresh: {nodes: 3, systemd: true, keep: true, restart: true}

  - id: names
    title:
      en: The file has a line for each host
      ru: В файле есть строка для каждого узла
    points: 3
    probe:
      read:
        names:
          command: sudo sed 's/#.*//' /etc/shop/hosts 2> /dev/null | awk 'NF { $1 = ""; print }' | sort | paste -sd , | xargs | grep . || echo none
          label: {en: names in the lines, ru: имена в строках}
    expect:
      equals:
        all: {names: 'node1 node1, node2 node2, node3 node3'}
    advice:
      en: Every host needs the file, with one line for each of groups['all']. After the address come two names, both of the host that the line is about.
      ru: Файл нужен на каждом узле, и в нём по строке на каждый узел из groups['all']. После адреса идут два имени, и оба — того узла, о котором эта строка.

  - id: addresses
    title: {en: Each line has its host's address, ru: В каждой строке адрес её узла}
    points: 3
    probe:
      read:
        own:
          command: sudo sed 's/#.*//' /etc/shop/hosts 2> /dev/null | awk -v me="$(hostname)" '$2 == me { print $1 }' | grep -qxF "$(xargs -n 1 < /var/tmp/addresses | grep -F .)" && echo yes || echo no
          label: {en: its own line has its address, ru: в своей строке свой адрес}
        count:
          command: sudo sed 's/#.*//' /etc/shop/hosts 2> /dev/null | awk 'NF { print $1 }' | sort -u | wc -l
          label: {en: different addresses, ru: разных адресов}
        listed:
          command: sudo sed 's/#.*//' /etc/shop/hosts 2> /dev/null | awk 'NF { print $1 }' | sort | paste -sd , | grep . || echo none
          label: {en: addresses, ru: адреса}
          varies: true
    expect:
      equals:
        all: {own: 'yes', count: 3}
        summary: {drifted: 0}
    advice:
      en: Each line needs the address of the host that it is about, which is hostvars[HOST].ansible_facts.default_ipv4.address.
      ru: В каждой строке нужен адрес того узла, о котором она, то есть hostvars[УЗЕЛ].ansible_facts.default_ipv4.address.

  - id: file
    title: {en: The file has its owner and mode, ru: У файла нужные владелец и права}
    points: 1
    probe:
      read:
        owner:
          file: /etc/shop/hosts
          get: user
          label: {en: owner, ru: владелец}
        mode:
          file: /etc/shop/hosts
          get: mode
          label: {en: mode, ru: права}
    expect:
      equals:
        all: {owner: root, mode: 644}
    advice:
      en: 'Every host needs /etc/shop/hosts, with owner: root and mode: "0644".'
      ru: 'На каждом узле нужен /etc/shop/hosts с owner: root и mode: "0644".'

  - id: other
    title: {en: Run it with another inventory, ru: Запускаем с другим инвентарём}
    play: {playbook: starter/site.yml, inventory: [renamed.ini]}

  - id: followed
    title: {en: The file follows another inventory, ru: Файл следует за другим инвентарём}
    points: 3
    probe:
      nodes: [node1, node3]
      read:
        names:
          command: sudo sed 's/#.*//' /etc/shop/hosts 2> /dev/null | awk 'NF { $1 = ""; print }' | sort | paste -sd , | xargs | grep . || echo none
          label: {en: names in the lines, ru: имена в строках}
          advice:
            en: The lab's inventory had only shop1, in web, and shop3, in a new group. The file has to be written whole from groups['all'], with the fact hostname before the name in the inventory.
            ru: В инвентаре лаборатории были только shop1 в web и shop3 в новой группе. Файл нужно писать целиком по groups['all'], и факт hostname идёт перед именем из инвентаря.
        own:
          command: sudo sed 's/#.*//' /etc/shop/hosts 2> /dev/null | awk -v me="$(hostname)" '$2 == me { print $1 }' | grep -qxF "$(hostname -I | xargs -n 1 | grep -F .)" && echo yes || echo no
          label: {en: its own line has its address, ru: в своей строке свой адрес}
          advice:
            en: The address has to come from the host's facts at every run.
            ru: Адрес должен при каждом запуске браться из фактов узла.
    expect:
      equals:
        all: {names: 'node1 shop1, node3 shop3', own: 'yes'}
