format: 1
order: 20
title: {en: Packages and services, ru: Пакеты и службы}
exercise:
  task:
    en: |
      Write `site.yml`. The variables are in `group_vars/all.yml`.

      1. The hosts of `web` have every package in the list `web_packages`. The hosts of `db` do not
         get them.
      2. Only the hosts of `db` have the package `redis-server`. Its service, of the same name, runs
         and starts at boot. If someone stops it or takes it out of the boot, the next run puts that
         right.
      3. The running Redis is limited to `cache_mb` megabytes. It reads `/etc/redis/redis.conf` when
         it starts, where a limit of 10 would be the line `maxmemory 10mb`.
      4. On every host, the service `old-agent` is stopped by the run, and does not start at boot.
      5. A second run changes nothing.
      6. Other values of `web_packages` and `cache_mb` take effect in one more run, with no reboot.

      The lab runs `site.yml` on new nodes, set up as your practice nodes were at the start, and
      reboots them before it looks. It uses its own copy of `inventory.ini`. A run that fails when
      it should not ends the grading of this task.
    ru: |
      Напишите `site.yml`. Переменные заданы в `group_vars/all.yml`.

      1. На узлах `web` установлены все пакеты из списка `web_packages`. На узлы `db` они не
         ставятся.
      2. Пакет `redis-server` установлен только на узлах `db`. Его одноимённая служба работает и
         запускается при загрузке. Если кто-то остановит её или отключит автозапуск, следующий
         запуск плейбука это исправляет.
      3. Память работающего Redis ограничена `cache_mb` мегабайтами. При старте он читает
         `/etc/redis/redis.conf`, где предел 10 задавала бы строка `maxmemory 10mb`.
      4. На всех узлах плейбук останавливает службу `old-agent`, и при загрузке она не запускается.
      5. Второй запуск ничего не меняет.
      6. Другие значения `web_packages` и `cache_mb` вступают в силу за один следующий запуск, без
         перезагрузки.

      Лаборатория запускает `site.yml` на новых узлах, таких же, какими сначала были ваши учебные, и
      перед проверкой перезагружает их. Копия `inventory.ini` у неё своя. Если запуск завершится
      непредусмотренной ошибкой, проверка этого задания на нём закончится.
  why:
    en: >-
      Each group has a play of its own, so no task needs a condition. Whether a service runs now and
      whether it starts at boot are two settings, and the solution states both for both services.
      Redis reads its config only when it starts, so the line notifies a handler. The pattern for
      that line ends with a space, which keeps it off `maxmemory-policy`.
    ru: >-
      У каждой группы свой play, поэтому условия в задачах не нужны. Работает ли служба сейчас и
      запускается ли она при загрузке — две разные настройки, и решение задаёт обе для обеих служб.
      Redis читает конфигурацию только при старте, поэтому правка строки вызывает обработчик. Шаблон
      этой строки кончается пробелом и потому не задевает `maxmemory-policy`.
  revise: [packages, edit-config, script-to-playbook]
  packages: [bc, git, hello, nginx, nginx-core, nginx-full, nginx-light, redis, redis-server, tree]
  wording:
    - {en: Write your playbook here., ru: Напишите здесь свой плейбук.}
    - {en: The old agent is retired, ru: Старый агент выведен из работы}
    - en: The agent is off, also after a reboot
      ru: Агент выключен, в том числе после перезагрузки
    - {en: The web servers are set up, ru: Веб-серверы настроены}
    - {en: The packages are installed, ru: Пакеты установлены}
    - {en: The database is set up, ru: База данных настроена}
    - {en: Redis is installed, ru: Redis установлен}
    - {en: The memory is limited, ru: Память ограничена}
    - en: Redis runs, also after a reboot
      ru: Redis работает, в том числе после перезагрузки
    - {en: Restart Redis, ru: Перезапустить Redis}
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
    timeout: 600

  - id: stopped
    title: {en: The run stops old-agent, ru: Плейбук останавливает old-agent}
    points: 1
    probe:
      read:
        running:
          command: systemctl is-active --quiet old-agent && echo yes || echo no
          label: {en: old-agent runs, ru: old-agent работает}
    expect:
      equals:
        all: {running: 'no'}
    advice:
      en: 'Every host needs state: stopped for it. enabled: false acts only at the next boot.'
      ru: 'На каждом узле для неё нужно state: stopped. enabled: false действует только при следующей загрузке.'

  - id: reboot
    title: {en: Reboot the nodes, ru: Перезагружаем узлы}
    fresh: {nodes: 3, systemd: true, keep: true, restart: true}

  - id: retired
    title:
      en: old-agent does not start at boot
      ru: old-agent не запускается при загрузке
    points: 1
    probe:
      read:
        running:
          command: '{ systemctl is-active --quiet old-agent || systemctl is-enabled --quiet old-agent; } 2> /dev/null && echo yes || echo no'
          label: {en: old-agent starts at boot, ru: old-agent запускается при загрузке}
    expect:
      equals:
        all: {running: 'no'}
    advice:
      en: 'A stopped service comes back at boot, unless it has enabled: false.'
      ru: 'Остановленная служба при загрузке запустится снова, если у неё нет enabled: false.'

  - id: packages
    title: {en: Each group has its own packages, ru: У каждой группы свои пакеты}
    points: 2
    probe:
      read:
        packages:
          command: dpkg-query -W -f '${db:Status-Status} ${Package}\n' hello redis-server tree 2> /dev/null | sed -n 's/^installed //p' | xargs | grep . || echo none
          label: {en: packages, ru: пакеты}
    expect:
      equals:
        all: {packages: hello tree}
        node3: {packages: redis-server}
    advice:
      en: web gets all of web_packages, and db gets redis-server. Check the hosts of each play.
      ru: На web ставятся все пакеты из web_packages, а на db — redis-server. Проверьте hosts в каждом play.

  - id: limit
    title: {en: Redis runs with its limit, ru: Redis работает с заданным пределом}
    points: 2
    probe:
      nodes: [node3]
      wait: 5
      read:
        limit:
          command: redis-cli config get maxmemory 2> /dev/null | awk 'NR == 2 { print $1 / 1048576 }' | grep . || echo no answer
          label: {en: limit in megabytes, ru: предел в мегабайтах}
          advice:
            en: The config needs a line with maxmemory, cache_mb and mb. To Redis, m is not mb, and of two lines the later counts.
            ru: В конфигурации нужна строка из maxmemory, cache_mb и mb. Для Redis m — не то же, что mb, а из двух строк действует последняя.
          if_found:
            no answer:
              en: Redis does not answer after the reboot. It may be missing or disabled, or its config may be broken.
              ru: После перезагрузки Redis не отвечает. Возможно, он не установлен, отключён или его конфигурация испорчена.
    expect:
      equals:
        node3: {limit: 48}

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    points: 0
    play: {playbook: starter/site.yml, inventory: [inventory.ini], snapshot: true}
    expect:
      claims: [idempotent, runs]
    timeout: 600

  - id: other
    title: {en: Run it with other values, ru: Запускаем с другими значениями}
    play:
      playbook: starter/site.yml
      inventory: [inventory.ini]
      args: [-e, '{"web_packages": ["hello", "tree", "bc"], "cache_mb": 32}']
    timeout: 600

  - id: followed
    title:
      en: Other values take effect in one run
      ru: Другие значения вступают в силу за один запуск
    points: 2
    probe:
      wait: 5
      read:
        added:
          command: dpkg-query -W -f '${db:Status-Status} ${Package}\n' bc 2> /dev/null | sed -n 's/^installed //p' | xargs | grep . || echo none
          label: {en: the added package, ru: добавленный пакет}
          advice:
            en: The lab added bc to web_packages. The names may be typed into the playbook.
            ru: Лаборатория добавила bc в web_packages. Возможно, имена пакетов вписаны прямо в плейбук.
        limit:
          command: redis-cli config get maxmemory 2> /dev/null | awk 'NR == 2 { print $1 / 1048576 }' | grep . || echo no answer
          label: {en: limit in megabytes, ru: предел в мегабайтах}
          advice:
            en: The lab changed cache_mb. The number may be typed in, the old line may have stayed, or Redis may not be restarted when its config changes.
            ru: Лаборатория изменила cache_mb. Возможно, число вписано в плейбук, старая строка осталась или Redis не перезапускается при изменении конфигурации.
    expect:
      equals:
        node1: {added: bc}
        node2: {added: bc}
        node3: {limit: 32}

  - id: back
    title: {en: Run it with the first values again, ru: Снова запускаем с первыми значениями}
    play: {playbook: starter/site.yml, inventory: [inventory.ini]}
    timeout: 600

  - id: returned
    title: {en: The first limit comes back, ru: Первый предел возвращается}
    points: 1
    probe:
      nodes: [node3]
      wait: 5
      read:
        limit:
          command: redis-cli config get maxmemory 2> /dev/null | awk 'NR == 2 { print $1 / 1048576 }' | grep . || echo no answer
          label: {en: limit in megabytes, ru: предел в мегабайтах}
    expect:
      equals:
        node3: {limit: 48}
    advice:
      en: The lab changed cache_mb back. Each value may have added its own line, and of two lines the later counts, or Redis may not be restarted.
      ru: Лаборатория вернула прежнее cache_mb. Возможно, каждое значение добавило свою строку, а из двух строк действует последняя, или Redis не перезапускается.

  - id: disable
    title: {en: Stop and disable Redis by hand, ru: Вручную останавливаем Redis и убираем из автозапуска}
    shell: {node3: sudo systemctl disable --now redis-server || true}

  - id: repair
    title: {en: Run it once more, ru: Запускаем ещё раз}
    play: {playbook: starter/site.yml, inventory: [inventory.ini]}
    timeout: 600

  - id: enabled
    title: {en: Redis is started and enabled again, ru: Redis снова запущен и в автозапуске}
    points: 1
    probe:
      nodes: [node3]
      read:
        enabled:
          command: systemctl is-enabled --quiet redis-server 2> /dev/null && echo yes || echo no
          label: {en: redis-server starts at boot, ru: redis-server в автозапуске}
        running:
          command: systemctl is-active --quiet redis-server && echo yes || echo no
          label: {en: redis-server runs, ru: redis-server работает}
    expect:
      equals:
        node3: {enabled: 'yes', running: 'yes'}
    advice:
      en: 'The package starts and enables its service only as it is installed. After that it takes a task with state: started and enabled: true.'
      ru: 'Пакет запускает службу и включает её в автозапуск только при установке. Дальше для этого нужна задача со state: started и enabled: true.'
