format: 1
order: 50
title: {en: A hardware report, ru: Отчёт об оборудовании}
exercise:
  task:
    en: |
      Write `site.yml`. A host may have the local fact `asset`, in `/etc/ansible/facts.d`. It may
      hold a `tag`, a list of power `supplies`, or both.

      1. Every host has `/etc/shop/hardware.txt`, with the owner root, the group `adm` and the mode
         `0640`.
      2. It has four lines of the form `key=value`, in any order. Besides these it may have only
         blank lines, and lines that start with `#`.
      3. `name` is the host's name in the inventory. `machine` is its machine ID, which is in
         `/etc/machine-id` and among the facts.
      4. `tag` is the asset's tag, or `NONE` if there is none.
      5. `watts` is the sum of `watts` over its supplies, a whole number, or `0` if it has none.
      6. A second run changes nothing.
      7. After the local facts and the names in the inventory change, one more run makes the reports
         right.

      The lab runs `site.yml` on new nodes, set up as your practice nodes were at the start, and
      reboots them before it looks. It uses its own copy of `inventory.ini`. A run that fails when
      it should not ends the grading of this task.
    ru: |
      Напишите `site.yml`. У узла может быть локальный факт `asset`, в `/etc/ansible/facts.d`. В нём
      может быть инвентарный номер `tag`, список блоков питания `supplies` или и то и другое.

      1. На каждом узле есть `/etc/shop/hardware.txt` с владельцем root, группой `adm` и правами
         `0640`.
      2. В нём четыре строки вида `ключ=значение`, в любом порядке. Кроме них допустимы только пустые
         строки и строки, которые начинаются с `#`.
      3. `name` — имя узла в инвентаре. `machine` — идентификатор машины: он есть в
         `/etc/machine-id` и среди фактов.
      4. `tag` — инвентарный номер или `NONE`, если его нет.
      5. `watts` — сумма `watts` по блокам питания, целое число, или `0`, если их нет.
      6. Второй запуск ничего не меняет.
      7. Когда изменятся локальные факты и имена в инвентаре, один следующий запуск обновит отчёты.

      Лаборатория запускает `site.yml` на новых узлах, таких же, какими сначала были ваши учебные, и
      перед проверкой перезагружает их. Копия `inventory.ini` у неё своя. Если запуск завершится
      непредусмотренной ошибкой, проверка этого задания на нём закончится.
  why:
    en: >-
      One template serves every host, because all that differs comes from facts. `default` stands
      right after the value that may be missing, and covers a missing file as well as a missing key.
      For the supplies it gives an empty list, whose sum is 0, so no condition is needed. The report
      has no date in it, or every run would change it.
    ru: >-
      Один шаблон подходит всем узлам, потому что всё различное берётся из фактов. `default` стоит
      сразу после значения, которого может не быть, и выручает, когда нет и ключа, и самого файла.
      Для блоков питания он даёт пустой список, а его сумма равна 0, так что условие не нужно. Даты
      в отчёте нет, иначе его менял бы каждый запуск.
  revise: [facts, templates, filters]
  packages: [bc, git, hello, nginx, nginx-core, nginx-full, nginx-light, redis, redis-server, tree]
  wording:
    - {en: Write your playbook here., ru: Напишите здесь свой плейбук.}
    - en: Every host describes its hardware
      ru: Каждый узел описывает своё оборудование
    - {en: The report is written, ru: Отчёт записан}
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

  - id: reboot
    title: {en: Reboot the nodes, ru: Перезагружаем узлы}
    fresh: {nodes: 3, systemd: true, keep: true, restart: true}

  - id: facts
    title: {en: Each report has its host's facts, ru: В каждом отчёте факты своего узла}
    points: 2
    probe:
      read:
        name:
          command: sudo sed -n 's/^ *name *= *//p' /etc/shop/hardware.txt 2> /dev/null | xargs | grep . || echo absent
          label: {en: name, ru: name}
          advice:
            en: The report needs one line with name= and inventory_hostname.
            ru: В отчёте нужна одна строка с name= и inventory_hostname.
        # All nodes share one kernel, so a typed memory size or architecture could not be caught.
        machine:
          command: sudo sed -n 's/^ *machine *= *//p' /etc/shop/hardware.txt 2> /dev/null | xargs | sed "s/^$(cat /etc/machine-id)$/(its own)/" | grep . || echo absent
          label: {en: machine, ru: machine}
          advice:
            en: The report needs one line with machine= and the fact ansible_facts.machine_id, which differs on every node.
            ru: В отчёте нужна одна строка с machine= и фактом ansible_facts.machine_id, который на каждом узле свой.
    expect:
      equals:
        all: {machine: (its own)}
        node1: {name: node1}
        node2: {name: node2}
        node3: {name: node3}

  - id: tag
    title: {en: 'The tag is there, or NONE', ru: Указан инвентарный номер или NONE}
    points: 2
    probe:
      read:
        tag:
          command: sudo sed -n 's/^ *tag *= *//p' /etc/shop/hardware.txt 2> /dev/null | xargs | grep . || echo absent
          label: {en: tag, ru: tag}
    expect:
      equals:
        all: {tag: NONE}
        node1: {tag: A-1041}
    advice:
      en: The line needs ansible_local.asset.tag, or NONE in capitals without it. default also hides a mistyped name.
      ru: В строке нужен ansible_local.asset.tag, а без него — NONE заглавными буквами. default скрывает и опечатку в имени.

  - id: watts
    title: {en: The watts are added up, ru: Мощности сложены}
    points: 2
    probe:
      read:
        watts:
          command: sudo sed -n 's/^ *watts *= *//p' /etc/shop/hardware.txt 2> /dev/null | xargs | grep . || echo absent
          label: {en: watts, ru: watts}
    expect:
      equals:
        node1: {watts: 750}
        node2: {watts: 0}
        node3: {watts: 800}
    advice:
      en: The line needs the sum over all of ansible_local.asset.supplies, or 0 without them. A variable that is set inside a Jinja loop is lost when the loop ends.
      ru: В строке нужна сумма по всему ansible_local.asset.supplies, а без них — 0. Переменная, заданная внутри цикла Jinja, после цикла пропадает.

  - id: file
    title:
      en: The file has its rights, and no other lines
      ru: У файла нужные права и нет лишних строк
    points: 1
    probe:
      read:
        owner:
          file: /etc/shop/hardware.txt
          get: user
          label: {en: owner, ru: владелец}
        group:
          file: /etc/shop/hardware.txt
          get: group
          label: {en: group, ru: группа}
        mode:
          file: /etc/shop/hardware.txt
          get: mode
          label: {en: mode, ru: права}
        others:
          command: sudo grep -svE '^ *((name|machine|tag|watts) *=|#|$)' /etc/shop/hardware.txt | head -n 3 | paste -sd ' ' | grep . || echo none
          label: {en: other lines, ru: прочие строки}
          advice:
            en: The report has only the four keys that the task names.
            ru: В отчёте только четыре ключа, названные в задании.
    expect:
      equals:
        all: {owner: root, group: adm, mode: 640, others: none}
    advice:
      en: 'Every host needs the file, with owner: root, group: adm and mode: "0640".'
      ru: 'На каждом узле нужен этот файл с owner: root, group: adm и mode: "0640".'

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    points: 0
    play: {playbook: starter/site.yml, inventory: [inventory.ini], snapshot: true}
    expect:
      claims: [idempotent, runs]

  - id: change
    title: {en: Change the local facts, ru: Меняем локальные факты}
    shell:
      node1: sudo rm -f /etc/ansible/facts.d/asset.fact
      node2: |
        sudo mkdir -p /etc/ansible/facts.d
        echo '{"tag": "B-77", "supplies": [{"watts": 200}, {"watts": 200}, {"watts": 150}]}' | sudo tee /etc/ansible/facts.d/asset.fact
      node3: |
        sudo mkdir -p /etc/ansible/facts.d
        echo '{"tag": "C-5"}' | sudo tee /etc/ansible/facts.d/asset.fact

  - id: other
    title:
      en: Run it with other names in the inventory
      ru: Запускаем с другими именами в инвентаре
    play: {playbook: starter/site.yml, inventory: [renamed.ini]}

  - id: followed
    title: {en: The reports follow the changes, ru: Отчёты следуют за изменениями}
    points: 3
    probe:
      read:
        name:
          command: sudo sed -n 's/^ *name *= *//p' /etc/shop/hardware.txt 2> /dev/null | xargs | grep . || echo absent
          label: {en: name, ru: name}
          advice:
            en: The lab renamed the hosts in the inventory. That name is inventory_hostname, and not the fact hostname.
            ru: Лаборатория переименовала узлы в инвентаре. Это имя — inventory_hostname, а не факт hostname.
        tag:
          command: sudo sed -n 's/^ *tag *= *//p' /etc/shop/hardware.txt 2> /dev/null | xargs | grep . || echo absent
          label: {en: tag, ru: tag}
        watts:
          command: sudo sed -n 's/^ *watts *= *//p' /etc/shop/hardware.txt 2> /dev/null | xargs | grep . || echo absent
          label: {en: watts, ru: watts}
    expect:
      equals:
        node1: {name: shop1, tag: NONE, watts: 0}
        node2: {name: shop2, tag: B-77, watts: 550}
        node3: {name: shop3, tag: C-5, watts: 0}
    advice:
      en: The lab changed the local facts. A value may be typed in, the file may be written only once, or the sum may assume a number of supplies. An asset may also have none.
      ru: Лаборатория изменила локальные факты. Возможно, значение вписано в шаблон, файл пишется только один раз или сумма рассчитана на определённое число блоков. Их может и не быть вовсе.
