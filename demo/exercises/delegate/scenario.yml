format: 1
order: 243
title: {en: Update without losing a request, ru: 'Обновить, не потеряв ни одного запроса'}
exercise:
  task:
    en: |
      The balancer `node1` passes requests to the nodes of `web`, which share one database. The
      commands `balancer out NODE` and `balancer in NODE` take a node out of its pool and put it back,
      and work only on `node1`. `site.yml` updates the shop, but loses requests. Change it so that:

      1. After one run, every node of `web` is in the pool and serves `shop_version`.
      2. No request is lost. So a shop restarts only while its node is out of the pool, the pool is
         never empty, and the database is migrated before a new version gets requests.
      3. `shop-migrate` runs only once in an update, on any node of `web`.
      4. A second run changes nothing.
      5. With `--limit node3`, that node alone is updated in the same way, with one migration.

      Grading uses the original inventory.

      ## On another host, and only once

      With `delegate_to`, a task or a handler runs on another host, but on behalf of the current one:
      `inventory_hostname` still names the current host. With `run_once`, only the first host runs the
      task. In a play with `serial`, that is the first host of each batch.

      ```yaml
      - name: Warn the users
        ansible.builtin.command: mail-everyone "Maintenance begins"
        run_once: true

      - name: Mute this server's alerts
        ansible.builtin.command: mute-alerts {{ inventory_hostname }}
        delegate_to: monitor1
      ```

      Try it with `c`: after `ansible-playbook site.yml`, `ssh node1 cat /var/log/balancer.log` tells
      what happened, in order. Look for lines with `lost` and `shop-migrate`. To see another update, add
      `-e shop_version=3`.

      Read more: `ansible-doc -t keyword delegate_to run_once`
    ru: |
      Балансировщик `node1` передаёт запросы узлам из `web`, база данных у них общая. Команды
      `balancer out УЗЕЛ` и `balancer in УЗЕЛ` выводят узел из пула и возвращают обратно, а работают
      только на `node1`. `site.yml` обновляет магазин, но теряет запросы. Измените его так, чтобы:

      1. После одного запуска каждый узел из `web` был в пуле и работал с `shop_version`.
      2. Запросы не терялись: магазин перезапускается, только пока узел выведен из пула, пул не
         пустеет, а миграция базы проходит раньше, чем новая версия получит запросы.
      3. `shop-migrate` выполнялась один раз за обновление, на любом узле из `web`.
      4. Второй запуск ничего не менял.
      5. С `--limit node3` так же обновлялся только этот узел, и тоже с одной миграцией.

      При проверке берётся исходный инвентарь.

      ## На другом хосте и только один раз

      С `delegate_to` задача или обработчик выполняется на другом хосте, но от имени текущего: в
      `inventory_hostname` остаётся имя текущего хоста. С `run_once` задачу выполняет только первый
      хост. В play с `serial` это первый хост каждой партии.

      ```yaml
      - name: Предупреждаем пользователей
        ansible.builtin.command: mail-everyone "Начинаем работы"
        run_once: true

      - name: Отключаем оповещения об этом сервере
        ansible.builtin.command: mute-alerts {{ inventory_hostname }}
        delegate_to: monitor1
      ```

      Попробуйте, нажав `c`: после `ansible-playbook site.yml` команда
      `ssh node1 cat /var/log/balancer.log` покажет по порядку, что происходило. Ищите строки с `lost`
      (запрос потерян) и `shop-migrate`. Чтобы увидеть ещё одно обновление, добавьте
      `-e shop_version=3`.

      Подробнее: `ansible-doc -t keyword delegate_to run_once`
  why:
    en: >-
      `delegate_to` lets one node's update include a step on the balancer, even if `--limit` leaves the
      balancer out. `serial: 1` keeps the other node serving meanwhile. Leaving and joining the pool
      are handlers like the restart, so a run with nothing to update leaves the pool alone. Handlers
      run in the order in which they are written. The migration has a play of its own, since under
      `serial` a task with `run_once` would run once for each batch.
    ru: >-
      С `delegate_to` в обновление узла входит шаг на балансировщике, даже если тот не попал в
      `--limit`. Благодаря `serial: 1` второй узел в это время работает. Вывод из пула и возврат
      сделаны обработчиками, как и перезапуск, поэтому, когда обновлять нечего, пул никто не трогает.
      Обработчики выполняются в том порядке, в каком записаны. У миграции свой play: при `serial`
      задача с `run_once` выполнялась бы в каждой партии.
  hints:
    - en: 'First the database, once. Then one node at a time: out of the pool, restart, back into the pool.'
      ru: 'Сначала база, один раз. Затем узлы по одному: вывести из пула, перезапустить, вернуть в пул.'
    - en: 'Make two plays for web. The first has the migration, with run_once: true. The second has serial: 1, and two more handlers: one above the restart, and one below it.'
      ru: 'Сделайте для web два play. В первом — миграция с run_once: true. Во втором — serial: 1 и ещё два обработчика: один выше перезапуска, другой ниже.'
    - en: 'The upper handler has command: balancer out {{ inventory_hostname }} and delegate_to: node1. The lower one is the same with in. Give notify a list of all three handlers.'
      ru: 'В верхнем обработчике — command: balancer out {{ inventory_hostname }} и delegate_to: node1. Нижний такой же, но с in. В notify перечислите списком все три обработчика.'
  wording:
    - {en: The database is ready for the new version, ru: База готова к новой версии}
    - {en: The database is migrated, ru: Миграция базы выполнена}
    - {en: The shop is updated, ru: Магазин обновлён}
    - {en: The version is installed, ru: Версия установлена}
    - {en: Take the node out of the pool, ru: Вывести узел из пула}
    - {en: Restart the shop, ru: Перезапустить магазин}
    - {en: Put the node back into the pool, ru: Вернуть узел в пул}
steps:
  - id: fresh
    title: {en: Start blank nodes, ru: Поднимаем чистые узлы}
    fresh: {nodes: 3}

  - id: introduce
    title: {en: Tell the nodes each other's addresses, ru: Сообщаем узлам адреса друг друга}
    play: {playbook: introduce.yml}

  # A stream of requests could miss a short outage. So the balancer sends one to each node of its
  # pool whenever the pool changes, or a shop has just stopped or started.
  - id: prepare
    title:
      en: Start the balancer on node1, and version 1 of the shop on the others
      ru: Запускаем балансировщик на node1, а версию 1 магазина на остальных
    shell:
      node1: |
        sudo sh -e <<'END'
        cat > /usr/local/bin/balancerd <<'SCRIPT'
        #!/usr/bin/python3
        import os, socket
        from http.server import BaseHTTPRequestHandler
        from socketserver import TCPServer

        NODES = ("node2", "node3")
        pool = set(NODES)
        database = 1
        log = open("/var/log/balancer.log", "a", buffering=1)

        def ask(node):
            try:
                with socket.create_connection((node, 8000), 30) as link:
                    version = int(link.recv(100))
            except (OSError, ValueError):
                print(f"lost a request: {node} is in the pool, but its shop is down", file=log)
                return f"{node}=down"
            if version > database:
                print(f"lost a request: {node} is newer than the database", file=log)
            return f"{node}={version}"

        def send_customers():
            if not pool:
                print("lost a request: the pool is empty", file=log)
            return " ".join(ask(node) for node in sorted(pool)) or "nobody"

        def obey(action="", node="", version=""):
            global database
            if not action:
                return 200, send_customers()
            if node not in NODES:
                return 400, "The balancer knows only node2 and node3"
            if action == "migrate":
                print(f"{node} ran shop-migrate {version}", file=log)
                old, database = database, max(database, int(version))
                return 200, "Migrated" if database > old else "Up to date"
            was_in = node in pool
            if action == "in":
                pool.add(node)
            elif action == "out":
                pool.discard(node)
            event = f"{node}: {action}"
            print(event, file=log)
            send_customers()
            return 200, f"{event} already" if was_in == (node in pool) else event

        class Balancer(BaseHTTPRequestHandler):
            def do_GET(self):
                status, text = obey(*self.path.split("/")[1:4])
                self.send_response(status)
                self.end_headers()
                self.wfile.write(f"{text}\n".encode())

        server = TCPServer(("", 8080), Balancer)
        if not os.fork():
            os.setsid()
            server.serve_forever()
        SCRIPT
        cat > /usr/local/bin/balancer <<'SCRIPT'
        #!/bin/sh
        case "$# $1" in
          '2 in' | '2 out') curl -sS --fail-with-body --noproxy '*' "127.0.0.1:8080/$1/$2" ;;
          *) echo 'usage: balancer out NODE, or balancer in NODE' >&2; exit 2 ;;
        esac
        SCRIPT
        chmod 755 /usr/local/bin/balancerd /usr/local/bin/balancer
        balancerd < /dev/null > /dev/null 2>&1
        END
      all: |
        sudo sh -e <<'END'
        mkdir /srv/shop
        echo 1 > /srv/shop/version
        cat > /usr/local/bin/shop <<'SCRIPT'
        #!/usr/bin/python3
        import contextlib, os, socket

        version = open("/srv/shop/version", "rb").read()
        server = socket.create_server(("", 8000))
        if not os.fork():
            os.setsid()
            while True:
                with contextlib.suppress(OSError), server.accept()[0] as client:
                    client.sendall(version)
        SCRIPT
        cat > /etc/init.d/shop <<'SCRIPT'
        #!/bin/sh
        process='^/usr/bin/python3 /usr/local/bin/shop$'
        report() { curl -s --noproxy '*' "node1:8080/$1/$(hostname)" > /dev/null; }
        case $1 in
          status) pgrep -f "$process" > /dev/null && echo running || { echo stopped; exit 3; } ;;
          stop) pkill -KILL -f "$process"
                while ss -Hltn sport = :8000 | grep -q .; do sleep 0.1; done
                report stopped ;;
          *) "$0" stop
             /usr/local/bin/shop < /dev/null > /dev/null 2>&1
             report started ;;
        esac
        SCRIPT
        cat > /usr/local/bin/shop-migrate <<'SCRIPT'
        #!/bin/sh
        case $1 in
          '' | *[!0-9]*) echo 'usage: shop-migrate VERSION' >&2; exit 2 ;;
        esac
        curl -sS --fail-with-body --noproxy '*' "node1:8080/migrate/$(hostname)/$1"
        SCRIPT
        cat > /usr/local/bin/balancer <<'SCRIPT'
        #!/bin/sh
        # If the command were missing here, a student would be advised to install it.
        echo "balancer works only on node1, and this is $(hostname). See delegate_to." >&2
        exit 1
        SCRIPT
        chmod 755 /usr/local/bin/shop /usr/local/bin/shop-migrate /usr/local/bin/balancer /etc/init.d/shop
        shop < /dev/null > /dev/null 2>&1
        END

  - id: apply
    title: {en: The playbook succeeds, ru: Плейбук выполняется без ошибок}
    points: 0
    play: {playbook: starter/site.yml, inventory: [inventory.ini], args: [-e, shop_version=3]}
    expect:
      claims: [runs]

  - id: state
    title: {en: Every node is in the pool with the new version, ru: Все узлы в пуле и работают с новой версией}
    points: 0
    probe:
      nodes: [node1]
      read:
        pool:
          command: &pool curl -sS --noproxy '*' 127.0.0.1:8080
          label: &versions {en: versions in the pool, ru: версии в пуле}
          advice:
            en: The lab set shop_version to 3. Each node has to install that variable, restart its shop, and then be put back into the pool under its own name.
            ru: Лаборатория задала shop_version равной 3. Каждый узел должен поставить версию из этой переменной, перезапустить магазин и вернуться в пул под своим именем.
    expect:
      equals:
        node1: {pool: node2=3 node3=3}

  - id: served
    title: {en: No request is lost, ru: Ни один запрос не потерян}
    probe:
      nodes: [node1]
      read:
        down:
          command: grep -c 'is down' /var/log/balancer.log || true
          label: {en: requests to a stopped shop, ru: запросов к остановленному магазину}
          advice:
            en: A shop was stopped while its node was in the pool. balancer out has to name that very node and come before the restart, and balancer in after it. Mind that handlers run after the tasks, in the order in which they are written.
            ru: Магазин был остановлен, пока его узел оставался в пуле. balancer out должна называть именно этот узел и идти до перезапуска, а balancer in — после. Помните, что обработчики выполняются после задач и в том порядке, в каком записаны.
        empty: &empty
          command: grep -c 'is empty' /var/log/balancer.log || true
          label: {en: requests to an empty pool, ru: запросов к пустому пулу}
          advice:
            en: 'Both nodes were out of the pool at once. One has to be back before the other leaves, which takes serial: 1.'
            ru: 'Оба узла оказались вне пула одновременно. Один должен вернуться раньше, чем выйдет другой, а для этого нужен serial: 1.'
        early: &early
          command: grep -c 'is newer' /var/log/balancer.log || true
          label: {en: requests before the migration, ru: запросов раньше миграции}
          advice:
            en: The new version got requests while the database was still old. shop-migrate has to run first, with the value of shop_version.
            ru: Новая версия получила запросы, когда база была ещё старой. Сначала должна выполниться shop-migrate со значением shop_version.
    expect:
      equals:
        node1: {down: 0, empty: 0, early: 0}

  - id: once
    title: {en: The database is migrated once, ru: Миграция базы выполнена один раз}
    probe:
      nodes: [node1]
      read:
        migrations:
          command: &migrations grep -c shop-migrate /var/log/balancer.log || true
          label: &runs {en: runs of shop-migrate, ru: запусков shop-migrate}
          advice:
            en: 'A task runs on every node, unless it has run_once: true. Even with that, it runs once in each batch of serial, so give it a play of its own, without serial.'
            ru: 'Без run_once: true задача выполняется на каждом узле. Но и с ним она выполняется в каждой партии serial, поэтому вынесите её в отдельный play без serial.'
          if_found:
            '0':
              en: shop-migrate never ran. Its task may be missing or skipped.
              ru: shop-migrate не выполнилась ни разу. Возможно, её задачи нет или она пропускается.
    expect:
      equals:
        node1: {migrations: 1}

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    points: 0
    play: {playbook: starter/site.yml, inventory: [inventory.ini], args: [-e, shop_version=3], snapshot: true}
    expect:
      claims: [idempotent, runs]
    advice:
      en: With nothing to update, no task should report a change. If it is balancer or the restart that does, make it a handler. If it is shop-migrate, it needs its changed_when from the starter.
      ru: Когда обновлять нечего, ни одна задача не должна сообщать об изменении. Если о нём сообщает balancer или перезапуск, перенесите их в обработчики. Если shop-migrate, ей нужен changed_when из заготовки.

  - id: forget
    title: &forget {en: Empty the balancer's log, ru: Очищаем журнал балансировщика}
    shell:
      node1: sudo truncate -s 0 /var/log/balancer.log

  - id: other
    title: {en: Update only node3, ru: Обновляем только node3}
    play: {playbook: starter/site.yml, inventory: [inventory.ini], args: [-e, shop_version=4, --limit, node3]}

  - id: limited
    title: {en: One node is updated in the same way, ru: Один узел обновляется так же}
    probe:
      nodes: [node1]
      read:
        migrations:
          command: *migrations
          label: *runs
          advice:
            en: 'The lab ran the playbook with --limit node3. A migration that is tied to another host is then left out. With hosts: web and run_once: true, it runs once on whichever host takes part.'
            ru: 'Лаборатория запустила плейбук с --limit node3. Миграция, привязанная к другому хосту, тогда не выполняется. С hosts: web и run_once: true её один раз выполнит тот хост, который участвует в запуске.'
        pool:
          command: *pool
          label: *versions
          advice:
            en: The lab ran the playbook with shop_version=4 and --limit node3. The version or a node's name may be typed in, where shop_version or inventory_hostname belongs.
            ru: Лаборатория запустила плейбук с shop_version=4 и --limit node3. Возможно, вместо shop_version или inventory_hostname вписана версия или имя узла.
        down:
          command: grep -c 'is down' /var/log/balancer.log || true
          label: {en: requests to a stopped shop, ru: запросов к остановленному магазину}
          advice:
            en: 'A shop was stopped while its node was in the pool. Under --limit node3 a play for the balancer does not run, but a task with delegate_to does.'
            ru: 'Магазин был остановлен, пока его узел оставался в пуле. При --limit node3 play для балансировщика не выполняется, а задача с delegate_to выполняется.'
        empty: *empty
        early: *early
    expect:
      equals:
        node1: {migrations: 1, pool: node2=3 node3=4, down: 0, empty: 0, early: 0}

  # changed_when: false hides a trip out of the pool from Ansible, but not from the balancer.
  - id: forget-all
    title: *forget
    shell:
      node1: sudo truncate -s 0 /var/log/balancer.log

  - id: repeat
    title: {en: Repeat that run, ru: Повторяем этот запуск}
    play: {playbook: starter/site.yml, inventory: [inventory.ini], args: [-e, shop_version=4, --limit, node3]}

  - id: calm
    title: {en: An updated node stays in the pool, ru: Обновлённый узел остаётся в пуле}
    points: 0
    probe:
      nodes: [node1]
      read:
        left:
          command: "grep -c ': out$' /var/log/balancer.log || true"
          label: {en: times taken out of the pool, ru: выводов из пула}
    expect:
      equals:
        node1: {left: 0}
    advice:
      en: 'The lab repeated the run with nothing left to update, and a node was still taken out of the pool. That is a change, even with changed_when: false. Run balancer out only for an update, for example as a handler.'
      ru: 'Лаборатория повторила запуск, когда обновлять было уже нечего, а узел всё равно вывели из пула. Это изменение, даже с changed_when: false. Выполняйте balancer out только при обновлении, например в обработчике.'
