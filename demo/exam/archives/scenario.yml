format: 1
order: 80
title: {en: Unpack and pack, ru: Распаковать и упаковать}
exercise:
  task:
    en: |
      Write `site.yml`. VERSION stands for `manual_version` and LABEL for `ledger_label`, both in
      `group_vars/all.yml`.

      1. Each host of `web` has the archive `/srv/dist/manual-VERSION.tar.gz`. Unpack it there,
         straight into `/srv/manual/VERSION`.
      2. That folder and everything in it have the owner `www-data`.
      3. On the hosts of `db`, pack `/srv/ledger` into `/var/backups/ledger-LABEL.tar.gz`, a tar
         with gzip. It holds every file at any depth, except those whose names end in `.tmp`. Paths
         in it may start from `/`, from `/srv` or from the folder itself.
      4. That archive belongs to root, with the mode `0600`. All files of `/srv/ledger` stay where
         they are.
      5. An archive that exists is never made anew. So a second run changes nothing, even if the
         ledger has changed.
      6. Other values of both variables take effect in one more run. The archive with the earlier
         label stays.

      The lab runs `site.yml` on new nodes, set up as your practice nodes were at the start, and
      reboots them before it looks. It uses its own copy of `inventory.ini`. A run that fails when
      it should not ends the grading of this task.
    ru: |
      Напишите `site.yml`. Здесь VERSION — значение `manual_version`, а LABEL — значение
      `ledger_label`; обе переменные заданы в `group_vars/all.yml`.

      1. На каждом узле `web` лежит архив `/srv/dist/manual-VERSION.tar.gz`. Распакуйте его там
         прямо в `/srv/manual/VERSION`.
      2. Владелец этого каталога и всего, что в нём, — `www-data`.
      3. На узлах `db` упакуйте `/srv/ledger` в `/var/backups/ledger-LABEL.tar.gz`, это tar со
         сжатием gzip. В нём все файлы на любой глубине, кроме тех, чьи имена кончаются на `.tmp`.
         Пути в нём могут идти от `/`, от `/srv` или от самого каталога.
      4. Этот архив принадлежит root, его права — `0600`. Все файлы в `/srv/ledger` остаются на
         месте.
      5. Существующий архив никогда не создаётся заново. Поэтому второй запуск ничего не меняет,
         даже если `/srv/ledger` изменился.
      6. Другие значения обеих переменных вступают в силу за один следующий запуск. Архив с прежней
         меткой остаётся.

      Лаборатория запускает `site.yml` на новых узлах, таких же, какими сначала были ваши учебные, и
      перед проверкой перезагружает их. Копия `inventory.ini` у неё своя. Если запуск завершится
      непредусмотренной ошибкой, проверка этого задания на нём закончится.
  why:
    en: >-
      `unarchive` needs its folder to exist, and `remote_src: true` for an archive that is already
      on the node. It compares the files with the archive, so a second run changes nothing.
      Ansible's core has no module that packs, so `tar` runs as a command, and `creates` skips it
      once this label has its archive. The mode has a task of its own, which also repairs it later.
    ru: >-
      Модулю `unarchive` нужен готовый каталог, а для архива, который уже лежит на узле, —
      `remote_src: true`. Он сравнивает файлы с архивом, поэтому второй запуск ничего не меняет.
      Модуля для упаковки в ядре Ansible нет, так что `tar` вызывается командой, а `creates`
      пропускает её, когда архив с этой меткой уже есть. Права задаёт отдельная задача: она же
      исправит их и потом.
  revise: [commands, release]
  packages: [bc, git, hello, nginx, nginx-core, nginx-full, nginx-light, redis, redis-server, tree]
  wording:
    - {en: Write your playbook here., ru: Напишите здесь свой плейбук.}
    - {en: The web servers have the manual, ru: На веб-серверах есть руководство}
    - {en: The version has its folder, ru: У версии есть свой каталог}
    - {en: The manual is unpacked, ru: Руководство распаковано}
    - {en: The ledger is saved, ru: Каталог ledger сохранён}
    - {en: The label has its archive, ru: Для метки есть архив}
    - {en: Only root can read the archive, ru: Архив может прочитать только root}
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

  - id: manual
    title: {en: The manual is unpacked, ru: Руководство распаковано}
    points: 2
    probe:
      nodes: [node1, node2]
      read:
        pages:
          command: sudo cat /srv/manual/1/index.html /srv/manual/1/pages/start.html 2> /dev/null | paste -sd ';' | grep . || echo absent
          label: {en: its two pages, ru: две его страницы}
    expect:
      equals:
        all: {pages: Manual 1;Manual 1}
    advice:
      en: index.html and pages/ belong straight in /srv/manual/1, on each host of web.
      ru: index.html и pages/ должны лежать прямо в /srv/manual/1, на каждом узле web.

  - id: owner
    title: {en: The manual belongs to www-data, ru: Руководство принадлежит www-data}
    points: 1
    probe:
      nodes: [node1, node2]
      read:
        owners:
          command: sudo find /srv/manual/1 -printf '%u\n' 2> /dev/null | sort -u | xargs | grep . || echo absent
          label: {en: owners, ru: владельцы}
    expect:
      equals:
        all: {owners: www-data}
    advice:
      en: 'Both the folder /srv/manual/1 and what is unpacked into it need owner: www-data.'
      ru: 'owner: www-data нужен и каталогу /srv/manual/1, и тому, что в него распаковано.'

  - id: ledger
    title:
      en: The ledger is packed without its .tmp files
      ru: Каталог ledger упакован без файлов .tmp
    points: 2
    probe:
      nodes: [node3]
      read:
        files:
          command: sudo tar -tzf /var/backups/ledger-april.tar.gz 2> /dev/null | sed -e '\|/$|d' -e 's|.*ledger/||' -e 's|^\./||' | sort | xargs | grep . || echo none
          label: {en: files in the archive, ru: файлы в архиве}
          advice:
            en: The archive needs every file but those that end in .tmp, in subfolders too. tar takes --exclude=*.tmp for that, before the folder.
            ru: В архиве нужны все файлы, кроме оканчивающихся на .tmp, в том числе во вложенных каталогах. Для этого tar принимает --exclude=*.tmp, перед каталогом.
          if_found:
            none:
              en: /var/backups/ledger-april.tar.gz is missing or empty, or is no tar with gzip.
              ru: Архива /var/backups/ledger-april.tar.gz нет, он пуст или это не tar со сжатием gzip.
        left:
          command: sudo find /srv/ledger -type f 2> /dev/null | wc -l
          label: {en: files in /srv/ledger, ru: файлов в /srv/ledger}
          advice:
            en: The four files of /srv/ledger have to stay, also those that are not packed, and no other belongs there.
            ru: Четыре файла в /srv/ledger должны остаться, включая те, что не попадают в архив, а других там быть не должно.
    expect:
      equals:
        node3: {files: old/returns.csv sales.csv, left: 4}

  - id: private
    title: {en: Only root can read the archive, ru: Архив может прочитать только root}
    points: 1
    probe:
      nodes: [node3]
      read:
        owner:
          file: /var/backups/ledger-april.tar.gz
          get: user
          label: {en: owner, ru: владелец}
        mode:
          file: /var/backups/ledger-april.tar.gz
          get: mode
          label: {en: mode, ru: права}
    expect:
      equals:
        node3: {owner: root, mode: 600}
    advice:
      en: 'The archive needs owner: root and mode: "0600". tar does not set that mode.'
      ru: 'Архиву нужны owner: root и mode: "0600". Сам tar таких прав не ставит.'

  - id: change
    title: {en: Add files to the ledger, ru: Добавляем файлы в ledger}
    shell: {node3: sudo mkdir -p /srv/ledger && echo late.csv | sudo tee /srv/ledger/late.csv /srv/ledger/.notes}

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
      args: [-e, '{"manual_version": 2, "ledger_label": "may"}']

  - id: version
    title: {en: Another version is unpacked for www-data, ru: Другая версия распакована для www-data}
    points: 2
    probe:
      nodes: [node1, node2]
      read:
        pages:
          command: sudo cat /srv/manual/2/index.html /srv/manual/2/pages/start.html 2> /dev/null | paste -sd ';' | grep . || echo absent
          label: {en: its two pages, ru: две его страницы}
        owners:
          command: sudo find /srv/manual/2 -printf '%u\n' 2> /dev/null | sort -u | xargs | grep . || echo absent
          label: {en: owners, ru: владельцы}
    expect:
      equals:
        all: {pages: Manual 2;Manual 2, owners: www-data}
    advice:
      en: 'The lab set manual_version to 2. The archive, the folder, its owner and any creates: all have to follow that variable.'
      ru: Лаборатория задала manual_version равной 2. За этой переменной должны следовать и архив, и каталог с его владельцем, и creates:, если он есть.

  - id: label
    title:
      en: Another label gets a private archive of its own
      ru: Для другой метки создаётся свой закрытый архив
    points: 2
    probe:
      nodes: [node3]
      read:
        new:
          command: sudo tar -tzf /var/backups/ledger-may.tar.gz 2> /dev/null | sed -e '\|/$|d' -e 's|.*ledger/||' -e 's|^\./||' | LC_ALL=C sort | xargs | grep . || echo none
          label: {en: files in the new archive, ru: файлы в новом архиве}
          advice:
            en: 'The lab added late.csv and .notes, and set ledger_label to may. The label or the names of files may be typed in, also in creates:. A * in the shell, or find without hidden: true, skips hidden files.'
            ru: 'Лаборатория добавила late.csv и .notes и задала ledger_label равной may. Возможно, метка или имена файлов вписаны в плейбук, в том числе в creates:. Шаблон * в оболочке и модуль find без hidden: true пропускают скрытые файлы.'
        mode:
          file: /var/backups/ledger-may.tar.gz
          get: mode
          label: {en: its mode, ru: его права}
          advice:
            en: 'The archive with another label needs mode: "0600" too.'
            ru: 'Архиву с другой меткой тоже нужно mode: "0600".'
        old:
          command: sudo tar -tzf /var/backups/ledger-april.tar.gz 2> /dev/null | sed -e '\|/$|d' -e 's|.*ledger/||' -e 's|^\./||' | sort | xargs | grep . || echo none
          label: {en: files in the earlier archive, ru: файлы в прежнем архиве}
          advice:
            en: 'The earlier archive has to stay as the first run should have made it. creates: keeps a command from making it anew.'
            ru: 'Прежний архив должен остаться таким, каким его должен был создать первый запуск. creates: не даёт команде создать его заново.'
    expect:
      equals:
        node3:
          new: .notes late.csv old/returns.csv sales.csv
          mode: 600
          old: old/returns.csv sales.csv
