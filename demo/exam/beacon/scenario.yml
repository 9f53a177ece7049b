format: 1
order: 70
title: {en: A role for a small service, ru: Роль для небольшой службы}
exercise:
  task:
    en: |
      Write the role `beacon`, in `roles/beacon`, and `site.yml`.

      1. The role writes `/srv/beacon/index.html`, with the one line `TEXT from HOST`. TEXT is
         `beacon_text`, and HOST is the host's name in the inventory.
      2. It keeps the systemd service `beacon` running as `www-data`, also after a reboot. If
         someone stops it, the next run starts it. The service serves that page, with this command
         and `beacon_port` for PORT:
         `/usr/bin/python3 -m http.server PORT -d /srv/beacon`
      3. The role has its own values, `8090` for `beacon_port` and `Alive` for `beacon_text`. An
         inventory can override each.
      4. `site.yml` applies the role to the hosts of `web` only, with `beacon_text` set to `Shop`.
      5. A second run changes nothing.
      6. The lab then applies the role to all hosts from a playbook of its own, with `become` and
         facts, and with none of your files outside the role. Its inventory gives some hosts other
         values, which take effect in that one run.

      The lab runs `site.yml` on new nodes, set up as your practice nodes were at the start, and
      reboots them before it looks. It uses its own copy of `inventory.ini`. A run that fails when
      it should not ends the grading of this task.
    ru: |
      Напишите роль `beacon`, в `roles/beacon`, и `site.yml`.

      1. Роль записывает `/srv/beacon/index.html` с одной строкой `TEXT from HOST`, где TEXT —
         значение `beacon_text`, а HOST — имя узла в инвентаре.
      2. Она держит службу systemd `beacon` запущенной от `www-data`, в том числе после
         перезагрузки. Если службу остановят, следующий запуск плейбука запускает её снова. Служба
         отдаёт эту страницу такой командой, с `beacon_port` вместо PORT:
         `/usr/bin/python3 -m http.server PORT -d /srv/beacon`
      3. У роли есть свои значения: `8090` для `beacon_port` и `Alive` для `beacon_text`. Каждое
         можно переопределить в инвентаре.
      4. `site.yml` применяет роль только к узлам `web`, с `beacon_text`, равным `Shop`.
      5. Второй запуск ничего не меняет.
      6. Затем лаборатория применяет роль ко всем узлам из своего плейбука, с `become` и фактами, но
         без ваших файлов вне роли. Её инвентарь даёт некоторым узлам другие значения, и они
         вступают в силу за этот один запуск.

      Лаборатория запускает `site.yml` на новых узлах, таких же, какими сначала были ваши учебные, и
      перед проверкой перезагружает их. Копия `inventory.ini` у неё своя. Если запуск завершится
      непредусмотренной ошибкой, проверка этого задания на нём закончится.
  why:
    en: >-
      The role holds all that it needs, its handler and its values too, so any playbook can use it.
      The values are in `defaults/`, which everything else overrides; in `vars/` they would win over
      the inventory. Only the unit notifies the handler, since the page is read anew at each
      request. A service starts at boot only if it is enabled and its unit has an `[Install]`
      section.
    ru: >-
      В роли есть всё, что ей нужно, включая обработчик и значения, поэтому её может применить любой
      плейбук. Значения лежат в `defaults/`, где их переопределяет всё остальное; в `vars/` они
      оказались бы сильнее инвентаря. Обработчик вызывает только юнит: страница и так читается
      заново при каждом запросе. При загрузке служба запускается, только если она включена и в её
      юните есть раздел `[Install]`.
  revise: [unit, web-server, own-role]
  packages: [bc, git, hello, nginx, nginx-core, nginx-full, nginx-light, redis, redis-server, tree]
  wording:
    - {en: Write your playbook here., ru: Напишите здесь свой плейбук.}
    - {en: The web servers have a beacon, ru: На веб-серверах есть маячок}
    - {en: The folder exists, ru: Каталог создан}
    - {en: The page is written, ru: Страница записана}
    - {en: The unit is installed, ru: Юнит установлен}
    - en: The service runs, also after a reboot
      ru: Служба работает, в том числе после перезагрузки
    - {en: Restart the beacon, ru: Перезапустить маячок}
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
      roles: [beacon]
    advice:
      en: The work has to be done by tasks of the role beacon, which site.yml applies.
      ru: Работу должны выполнять задачи роли beacon, которую применяет site.yml.

  - id: account
    title: {en: The service runs as www-data, ru: Служба работает от www-data}
    points: 1
    probe:
      nodes: [node1, node2]
      read:
        user:
          command: ps -o user= -p "$(systemctl show -P MainPID beacon)" 2> /dev/null | xargs | grep . || echo none
          label: {en: user of beacon, ru: пользователь службы beacon}
          if_found:
            none:
              en: No service named beacon runs.
              ru: Служба с именем beacon не работает.
    expect:
      equals:
        all: {user: www-data}
    advice:
      en: The unit needs User=www-data under [Service].
      ru: В юните нужна строка User=www-data в разделе [Service].

  - id: reboot
    title: {en: Reboot the nodes, ru: Перезагружаем узлы}
    fresh: {nodes: 3, systemd: true, keep: true, restart: true}

  - id: written
    title: {en: The role's page is on web only, ru: Страница роли есть только на web}
    points: 2
    probe:
      read:
        page:
          command: sudo cat /srv/beacon/index.html 2> /dev/null | xargs | grep . || echo absent
          label: {en: index.html, ru: index.html}
    expect:
      equals:
        node1: {page: Shop from node1}
        node2: {page: Shop from node2}
        node3: {page: absent}
    advice:
      en: 'site.yml applies the role to web only, with beacon_text: Shop. The line is that text, the word from, and inventory_hostname.'
      ru: 'site.yml применяет роль только к web, с beacon_text: Shop. Строка состоит из этого текста, слова from и inventory_hostname.'

  - id: serves
    title:
      en: The page is served after a reboot
      ru: После перезагрузки страница отдаётся
    points: 2
    probe:
      nodes: [node1, node2]
      wait: 10
      read:
        page:
          command: curl -sfm 3 --noproxy '*' 127.0.0.1:8090 | xargs | grep . || echo no answer
          label: {en: port 8090, ru: порт 8090}
          if_found:
            no answer:
              en: 'The service starts at boot only with enabled: true, and with WantedBy= under [Install] in its unit. It also needs the port 8090, and the right to read the page.'
              ru: 'При загрузке служба запускается только с enabled: true и с WantedBy= в разделе [Install] её юнита. Ещё ей нужны порт 8090 и право читать страницу.'
    expect:
      equals:
        node1: {page: Shop from node1}
        node2: {page: Shop from node2}
    advice:
      en: The service has to serve /srv/beacon, with the page that the task describes.
      ru: Служба должна отдавать каталог /srv/beacon со страницей, описанной в задании.

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    points: 0
    play: {playbook: starter/site.yml, inventory: [inventory.ini], snapshot: true}
    expect:
      claims: [idempotent, runs]

  - id: stop
    title: {en: Stop one service by hand, ru: Вручную останавливаем одну службу}
    shell: {node2: sudo systemctl stop beacon || true}

  - id: other
    title:
      en: Use the role from another playbook
      ru: Применяем роль из другого плейбука
    play: {playbook: reuse.yml, inventory: [values.ini]}

  - id: defaults
    title:
      en: The role works with its own values
      ru: Роль работает со своими значениями
    points: 2
    probe:
      nodes: [node3]
      wait: 10
      read:
        page:
          command: curl -sfm 3 --noproxy '*' 127.0.0.1:8090 | xargs | grep . || echo no answer
          label: {en: port 8090, ru: порт 8090}
    expect:
      equals:
        node3: {page: Alive from store}
    advice:
      en: The lab gave node3 no values, and called it store in the inventory. The role itself has to hold 8090 and Alive, write inventory_hostname, and start the service.
      ru: Лаборатория не дала node3 никаких значений и назвала его в инвентаре store. Роль должна сама хранить 8090 и Alive, писать inventory_hostname и запускать службу.

  - id: overridden
    title:
      en: An inventory's values take effect in one run
      ru: Значения из инвентаря вступают в силу за один запуск
    points: 2
    probe:
      nodes: [node1]
      wait: 10
      read:
        page:
          command: curl -sfm 3 --noproxy '*' 127.0.0.1:8095 | xargs | grep . || echo no answer
          label: {en: port 8095, ru: порт 8095}
    expect:
      equals:
        node1: {page: Open from node1}
    advice:
      en: The lab's inventory set beacon_port for a group of node1, and beacon_text for that host. It wins over defaults/, but not over vars/. A changed unit needs a restart with daemon_reload.
      ru: Инвентарь лаборатории задал beacon_port для группы с node1 и beacon_text для самого узла. Он сильнее defaults/, но слабее vars/. После изменения юнита нужен перезапуск с daemon_reload.

  - id: started
    title: {en: A stopped service is started, ru: Остановленная служба запущена}
    points: 1
    probe:
      nodes: [node2]
      read:
        running:
          service: beacon
          get: is_running
          label: {en: beacon runs, ru: beacon работает}
    expect:
      equals:
        node2: {running: 'yes'}
    advice:
      en: 'The lab stopped the service on node2 and left its unit as it was, so no handler ran. That takes a task with state: started.'
      ru: 'Лаборатория остановила службу на node2, а юнит не меняла, поэтому обработчик не сработал. Здесь нужна задача со state: started.'
