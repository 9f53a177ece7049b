format: 1
order: 60
title: {en: File content by group, ru: Содержимое файлов по группам}
exercise:
  task:
    en: |
      Write `site.yml`. A host's kind is `db` if it is in the group `db`, otherwise `web` if it is
      in the group `web`, and otherwise `spare`. `shop_name` is in `group_vars/all.yml`.

      1. On every host, `/etc/motd` has just one line. By kind, it is `Database of NAME`,
         `Web server of NAME` or `Spare server of NAME`, with `shop_name` for NAME.
      2. On every host, `/etc/shop/agent.conf` has exactly one line that starts with `role=`, and
         the kind follows it. The file's other lines stay.
      3. `/etc/shop/no-deploy` is an empty file on hosts of the kind `db`, and does not exist on the
         others.
      4. A second run changes nothing.
      5. With another `shop_name` and with the hosts in other groups, one more run makes all three
         files right. A host may then be in both groups, or in neither.

      The lab runs `site.yml` on new nodes, set up as your practice nodes were at the start, and
      reboots them before it looks. It uses its own copy of `inventory.ini`. A run that fails when
      it should not ends the grading of this task.
    ru: |
      Напишите `site.yml`. Вид узла — `db`, если он входит в группу `db`, иначе `web`, если он
      входит в группу `web`, а иначе `spare`. Переменная `shop_name` задана в `group_vars/all.yml`.

      1. На каждом узле в `/etc/motd` только одна строка. В зависимости от вида это
         `Database of NAME`, `Web server of NAME` или `Spare server of NAME`, где NAME — значение
         `shop_name`.
      2. На каждом узле в `/etc/shop/agent.conf` ровно одна строка начинается с `role=`, и дальше в
         ней стоит вид узла. Остальные строки файла сохраняются.
      3. На узлах вида `db` есть пустой файл `/etc/shop/no-deploy`, а на остальных его нет.
      4. Второй запуск ничего не меняет.
      5. С другим `shop_name` и другим составом групп один следующий запуск приводит в порядок все
         три файла. Узел при этом может оказаться в обеих группах или ни в одной.

      Лаборатория запускает `site.yml` на новых узлах, таких же, какими сначала были ваши учебные, и
      перед проверкой перезагружает их. Копия `inventory.ini` у неё своя. Если запуск завершится
      непредусмотренной ошибкой, проверка этого задания на нём закончится.
  why:
    en: >-
      The kind is worked out once, from `group_names`, and every task reads it. A play for each
      group would write twice to a host that is in both, and never to one in neither. A skipped task
      removes nothing, so the flag has a second task for the other kinds. `copy` with empty content
      makes the flag, because `state: touch` reports a change in every run.
    ru: >-
      Вид узла вычисляется один раз, по `group_names`, и им пользуются все задачи. Отдельный play на
      каждую группу писал бы дважды на узел из обеих групп и ни разу — на узел без группы.
      Пропущенная задача ничего не удаляет, поэтому для остальных видов у флага есть вторая задача.
      Создаёт флаг `copy` с пустым содержимым: `state: touch` сообщает об изменении при каждом
      запуске.
  revise: [conditions, edit-config, layers]
  packages: [bc, git, hello, nginx, nginx-core, nginx-full, nginx-light, redis, redis-server, tree]
  wording:
    - {en: Write your playbook here., ru: Напишите здесь свой плейбук.}
    - {en: Every host says what it is, ru: 'Каждый узел сообщает, для чего он'}
    - {en: The banner is written, ru: Приветствие записано}
    - {en: The agent knows the kind, ru: Агент знает вид узла}
    - {en: A database has the flag, ru: На базе данных есть флаг}
    - {en: Other hosts have no flag, ru: На остальных узлах флага нет}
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

  - id: motd
    title: {en: The banner names the host's kind, ru: В приветствии назван вид узла}
    points: 2
    probe:
      read:
        motd:
          command: sudo awk 'NF { $1 = $1; print }' /etc/motd 2> /dev/null | head -n 3 | paste -sd ';' | grep . || echo none
          label: {en: /etc/motd, ru: /etc/motd}
    expect:
      equals:
        all: {motd: Web server of Corner Shop}
        node3: {motd: Database of Corner Shop}
    advice:
      en: The file needs only the line for its kind, spelt as in the task. Adding a line leaves the old text there.
      ru: В файле нужна только строка для своего вида, точно как в задании. Если строку дописывать, старый текст останется.

  - id: role
    title: {en: The agent's config has the kind, ru: В настройках агента указан вид узла}
    points: 2
    probe:
      read:
        role:
          command: sudo grep -s '^role=' /etc/shop/agent.conf | xargs | grep . || echo none
          label: {en: lines with role=, ru: строки с role=}
          advice:
            en: The one line has to replace role=unknown. lineinfile replaces the last line that its regexp matches, and role_checked also starts with role.
            ru: Единственная строка должна заменить role=unknown. lineinfile заменяет последнюю строку, подходящую под regexp, а role_checked тоже начинается с role.
        others:
          command: sudo grep -sxF -e '# The role of this server.' -e role_checked=never -e interval=60 /etc/shop/agent.conf | sort -u | wc -l
          label: {en: other lines that have stayed, ru: сохранилось прочих строк}
          advice:
            en: The file's three other lines have to stay. Two of them also hold the word role.
            ru: Три остальные строки файла должны сохраниться. В двух из них тоже есть слово role.
    expect:
      equals:
        all: {role: role=web, others: 3}
        node3: {role: role=db}

  - id: flag
    title: {en: Only db has the flag, ru: Флаг есть только на db}
    points: 1
    probe:
      read:
        flag:
          command: f=/etc/shop/no-deploy; if sudo test ! -e $f; then echo absent; elif sudo test -f $f && sudo test ! -s $f; then echo empty; else echo not an empty file; fi
          label: {en: no-deploy, ru: no-deploy}
    expect:
      equals:
        all: {flag: absent}
        node3: {flag: empty}
    advice:
      en: Only a host of db gets the file, and it holds nothing, not even a line break.
      ru: Файл нужен только на узле из db, и в нём нет ничего, даже перевода строки.

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    points: 0
    play: {playbook: starter/site.yml, inventory: [inventory.ini], snapshot: true}
    expect:
      claims: [idempotent, runs]

  - id: stray-flag
    title: {en: Leave an old flag on a host, ru: Оставляем на узле старый флаг}
    shell:
      node2: sudo touch /etc/shop/no-deploy

  - id: other
    title:
      en: Run it with other groups and another name
      ru: Запускаем с другими группами и другим названием
    play:
      playbook: starter/site.yml
      inventory: [regrouped.ini]
      args: [-e, '{"shop_name": "Night Market"}']

  - id: renamed
    title:
      en: The banners follow the groups and the name
      ru: Приветствия следуют за группами и названием
    points: 2
    probe:
      read:
        motd:
          command: sudo awk 'NF { $1 = $1; print }' /etc/motd 2> /dev/null | head -n 3 | paste -sd ';' | grep . || echo none
          label: {en: /etc/motd, ru: /etc/motd}
    expect:
      equals:
        node1: {motd: Database of Night Market}
        node2: {motd: Spare server of Night Market}
        node3: {motd: Web server of Night Market}
    advice:
      en: The lab changed shop_name, and put node1 into both groups, node2 into neither and node3 into web. Where both apply, db has to win.
      ru: Лаборатория изменила shop_name и поместила node1 в обе группы, node2 — ни в одну, а node3 — в web. Когда подходят обе группы, побеждать должна db.

  - id: moved
    title:
      en: The config and the flag follow the groups
      ru: Настройки и флаг следуют за группами
    points: 3
    probe:
      read:
        role:
          command: sudo grep -s '^role=' /etc/shop/agent.conf | xargs | grep . || echo none
          label: {en: lines with role=, ru: строки с role=}
          advice:
            en: The lab put node1 into both groups, node2 into neither and node3 into web. The new line has to replace the one from the last run.
            ru: Лаборатория поместила node1 в обе группы, node2 — ни в одну, а node3 — в web. Новая строка должна заменить строку от прошлого запуска.
        flag:
          command: f=/etc/shop/no-deploy; if sudo test ! -e $f; then echo absent; elif sudo test -f $f && sudo test ! -s $f; then echo empty; else echo not an empty file; fi
          label: {en: no-deploy, ru: no-deploy}
          advice:
            en: 'node1 has joined db, and node2 and node3 had the flag before. A skipped task removes nothing, so every other host needs state: absent.'
            ru: 'node1 вошёл в db, а на node2 и node3 флаг был раньше. Пропущенная задача ничего не удаляет, поэтому всем остальным узлам нужен state: absent.'
    expect:
      equals:
        node1: {role: role=db, flag: empty}
        node2: {role: role=spare, flag: absent}
        node3: {role: role=web, flag: absent}
