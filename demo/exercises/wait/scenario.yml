format: 1
order: 155
title: {en: Wait until the service is ready, ru: Дождаться готовности службы}
exercise:
  task:
    en: |
      `site.yml` installs `shop_version` and restarts the shop. While the shop is starting,
      `http://127.0.0.1:8000` answers with the status 503, and when it is ready, with 200.
      `shop-announce` tells the customers whatever the shop says at that moment. Change the playbook
      so that:

      1. One run restarts the shop and announces the new version. A second run changes nothing.
      2. If the shop starts slowly, the announcement waits. Ask the shop again and again, for at
         least 10 seconds. A fixed pause does not pass, however long it is.
      3. If the shop stays down, the run fails and announces nothing, even if the version was
         installed already. The run must not hang: the lab cuts it off after five minutes.

      ## Handlers now, and tasks that repeat

      Handlers run after all the tasks. A task with `ansible.builtin.meta: flush_handlers` runs the
      notified ones at once.

      A service that has been started may not be ready yet. `until` repeats a task until a condition
      holds. `retries` limits the repeats, and `delay` is the seconds between them. If the last try
      is no better, the task fails:

      ```yaml
      - name: The mail queue is empty
        ansible.builtin.command: mailq
        register: queue
        until: "'is empty' in queue.stdout"
        retries: 6
        delay: 20
        changed_when: false
      ```

      The module `uri` asks a web address. After `register: NAME`, the status is `NAME.status`.

      Try it with `c`: version 4 starts slowly, and version 5 never does. After
      `ansible-playbook site.yml -e shop_version=4`, the last line of
      `ssh node1 cat /srv/shop/announcements` should be `version 4`.

      Read more: `ansible-doc uri`, and `ansible-doc -t keyword until`
    ru: |
      `site.yml` ставит `shop_version` и перезапускает магазин. Пока магазин запускается,
      `http://127.0.0.1:8000` отвечает с кодом 503, а когда он готов — с кодом 200. `shop-announce`
      объявляет покупателям то, что магазин отвечает в эту минуту. Измените плейбук так, чтобы:

      1. Один запуск перезапускал магазин и объявлял новую версию, а второй ничего не менял.
      2. Если магазин запускается долго, объявление ждало. Опрашивайте магазин снова и снова, не
         меньше 10 секунд. Простая пауза не подойдёт, какой бы длинной она ни была.
      3. Если магазин так и не заработал, запуск завершался ошибкой и ничего не объявлял, даже когда
         эта версия уже стояла. Зависать нельзя: через пять минут лаборатория прервёт запуск.

      ## Обработчики без очереди и задачи с повтором

      Обработчики выполняются после всех задач. Задача `ansible.builtin.meta: flush_handlers`
      выполняет уже вызванные обработчики сразу.

      Запущенная служба может быть ещё не готова. `until` повторяет задачу, пока не выполнится
      условие. `retries` ограничивает число повторов, а `delay` задаёт, сколько секунд ждать между
      ними. Если не помогла и последняя попытка, задача завершается ошибкой:

      ```yaml
      - name: Почтовая очередь пуста
        ansible.builtin.command: mailq
        register: queue
        until: "'is empty' in queue.stdout"
        retries: 6
        delay: 20
        changed_when: false
      ```

      К веб-адресу обращается модуль `uri`. После `register: ИМЯ` код ответа лежит в `ИМЯ.status`.

      Попробуйте, нажав `c`: версия 4 запускается долго, а версия 5 не запускается вовсе. После
      `ansible-playbook site.yml -e shop_version=4` вывод
      `ssh node1 cat /srv/shop/announcements` должен кончаться строкой `version 4`.

      Подробнее: `ansible-doc uri` и `ansible-doc -t keyword until`
  why:
    en: >-
      Without `flush_handlers`, the check would ask the old process, which is always ready. A `pause`
      is a guess: it wastes time on a good day, and is too short on a bad one. `until` goes on as
      soon as the shop is ready, and `retries` turns a dead shop into an error. `wait_for` with a
      port would not do, since this shop opens its port before it can serve. The check is a plain
      task and not a handler, so it also notices a shop that an earlier run left dead.
    ru: >-
      Без `flush_handlers` проверка опрашивала бы старый процесс, а он всегда готов. `pause` — это
      догадка: в удачный день она тратит время зря, а в неудачный её не хватает. С `until` плейбук
      идёт дальше, как только магазин готов, а `retries` не даёт ждать вечно. `wait_for` с портом не
      помог бы: этот магазин открывает порт раньше, чем готов работать. Проверка сделана задачей, а
      не обработчиком, и потому заметит магазин, упавший ещё в прошлый раз.
  hints:
    - en: 'Two things have to happen before the announcement: the restart, and then a good answer from the shop.'
      ru: 'До объявления должны случиться две вещи: перезапуск, а за ним — хороший ответ магазина.'
    - en: Put two tasks above the announcement. The first flushes the handlers. The second asks the shop with uri, and repeats as in the example.
      ru: Поставьте перед объявлением две задачи. Первая выполняет обработчики. Вторая опрашивает магазин модулем uri и повторяется, как в примере.
    - en: 'After meta: flush_handlers, use uri with url: http://127.0.0.1:8000. Beside uri, write register: page, until: page.status == 200, retries: 5 and delay: 2.'
      ru: 'После meta: flush_handlers нужен uri с url: http://127.0.0.1:8000. На одном уровне с uri напишите register: page, until: page.status == 200, retries: 5 и delay: 2.'
  wording:
    - {en: The shop is updated, ru: Магазин обновлён}
    - {en: The version is installed, ru: Версия установлена}
    - {en: A pending restart happens now, ru: Отложенный перезапуск выполняется сейчас}
    - {en: The shop is ready, ru: Магазин готов}
    - {en: The version is announced, ru: Версия объявлена}
    - {en: Restart the shop, ru: Перезапустить магазин}
steps:
  - id: fresh
    title: {en: Start a blank node, ru: Поднимаем чистый узел}
    fresh: {nodes: 1}

  # No verdict may depend on the machine's speed. So the port is open by the time the service has
  # started, and version 4 counts its eight seconds from the first caller, however late that comes.
  - id: prepare
    title: {en: Start version 1 of the shop, ru: Запускаем версию 1 магазина}
    shell:
      all: |
        sudo sh -e <<'END'
        mkdir /srv/shop
        echo 1 > /srv/shop/version
        echo version 1 > /srv/shop/announcements
        cat > /usr/local/bin/shop <<'SCRIPT'
        #!/usr/bin/python3
        import os, sys, time
        from http.server import BaseHTTPRequestHandler
        from socketserver import ThreadingTCPServer

        version = sys.argv[1]
        if version == "5":
            sys.exit("version 5 has crashed")
        first_asked = None

        class Shop(BaseHTTPRequestHandler):
            def do_GET(self):
                global first_asked
                first_asked = first_asked or time.monotonic()
                is_ready = version != "4" or time.monotonic() > first_asked + 8
                self.send_response(200 if is_ready else 503)
                self.end_headers()
                if self.command == "GET":
                    self.wfile.write(f"version {version}\n".encode() if is_ready else b"starting\n")

            do_HEAD = do_GET

        ThreadingTCPServer.allow_reuse_address = True
        server = ThreadingTCPServer(("", 8000), Shop)
        if not os.fork():
            os.setsid()
            server.serve_forever()
        SCRIPT
        cat > /etc/init.d/shop <<'SCRIPT'
        #!/bin/sh
        process='^/usr/bin/python3 /usr/local/bin/shop '
        case $1 in
          status) pgrep -f "$process" > /dev/null && echo running || { echo stopped; exit 3; } ;;
          stop) pkill -KILL -f "$process"
                while ss -Hltn sport = :8000 | grep -q .; do sleep 0.1; done ;;
          *) "$0" stop
             /usr/local/bin/shop "$(cat /srv/shop/version)" < /dev/null > /dev/null 2>&1 || true ;;
        esac
        SCRIPT
        cat > /usr/local/bin/shop-announce <<'SCRIPT'
        #!/bin/sh -e
        news=$(curl -s --noproxy '*' 127.0.0.1:8000 || echo no answer)
        if [ "$news" = "$(tail -n 1 /srv/shop/announcements)" ]; then
          echo 'Nothing new'
        else
          echo "$news" >> /srv/shop/announcements
          echo "Announced: $news"
        fi
        SCRIPT
        chmod 755 /usr/local/bin/shop /usr/local/bin/shop-announce /etc/init.d/shop
        service shop start
        END

  - id: apply
    title: {en: The playbook succeeds, ru: Плейбук выполняется без ошибок}
    points: 0
    play: {playbook: starter/site.yml, args: [-e, shop_version=3]}
    expect:
      claims: [runs]

  - id: state
    title: {en: The new version runs and is announced, ru: Новая версия работает и объявлена}
    probe:
      read:
        running:
          command: pgrep -af '^/usr/bin/python3 /usr/local/bin/shop ' | cut -d ' ' -f 4 | grep . || echo none
          label: {en: running version, ru: работает версия}
          advice:
            en: The lab gave shop_version another value. Check that the first task still installs that variable, and still notifies the handler that restarts the shop.
            ru: Лаборатория задала другое значение shop_version. Проверьте, что первая задача по-прежнему ставит версию из этой переменной и вызывает обработчик, который перезапускает магазин.
        announced:
          command: &announced grep -m 1 -x starting /srv/shop/announcements || tail -n 1 /srv/shop/announcements
          label: {en: announced, ru: объявлено}
          advice:
            en: 'shop-announce has to run after the restart. A handler waits for the end of the tasks, unless meta: flush_handlers runs it earlier.'
            ru: 'shop-announce должна выполняться после перезапуска. Обработчик ждёт конца всех задач, если раньше его не выполнит meta: flush_handlers.'
    expect:
      equals:
        all: {running: 3, announced: version 3}

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    points: 0
    play: {playbook: starter/site.yml, args: [-e, shop_version=3], snapshot: true}
    expect:
      claims: [idempotent, runs]

  - id: slow
    title: {en: Run it with a version that starts slowly, ru: 'Запускаем с версией, которая стартует долго'}
    points: 0
    play: {playbook: starter/site.yml, args: [-e, shop_version=4]}
    expect:
      equals:
        run: {exit: any}

  - id: waited
    title: {en: The announcement waits for a slow start, ru: Объявление ждёт долгого запуска}
    probe:
      read:
        announced:
          command: *announced
          label: {en: announced, ru: объявлено}
          advice:
            en: Version 4 starts slowly, and was never announced. After the restart, a task has to ask the shop until the status is 200. A single try after a pause is not enough, and retries times delay has to be at least 10.
            ru: Версия 4 запускается долго, и её так и не объявили. После перезапуска задача должна опрашивать магазин, пока не получит код 200. Одной попытки после паузы мало, а произведение retries и delay должно быть не меньше 10.
          if_found:
            starting:
              en: The shop was still starting at the announcement. Neither a pause nor an open port shows that it is ready. After the restart, ask it with until, and go on only when the status is 200.
              ru: В момент объявления магазин ещё запускался. Ни пауза, ни открытый порт не говорят о том, что он готов. После перезапуска опрашивайте его с until и идите дальше только при коде 200.
    expect:
      equals:
        all: {announced: version 4}

  - id: crash
    title: {en: Install a version that never starts, ru: 'Ставим версию, которая не запускается'}
    shell:
      all: echo 5 | sudo tee /srv/shop/version && sudo service shop restart

  - id: dead
    title: {en: A dead shop fails the run, ru: 'Если магазин не работает, запуск завершается ошибкой'}
    timeout: 300
    play: {playbook: starter/site.yml, args: [-e, shop_version=5]}
    expect:
      equals:
        run: {exit: 2}
    advice:
      en: The shop was down before this run, and its version was installed already. The check may be missing, or its failure may be ignored. In a handler, or under a condition on a change, it does not run at all.
      ru: Магазин не работал ещё до этого запуска, и версия уже стояла. Возможно, проверки нет или её ошибка игнорируется. А в обработчике или под условием «было изменение» она вообще не выполняется.

  - id: silent
    title: {en: A dead shop is not announced, ru: О неработающем магазине не объявляют}
    probe:
      read:
        announced:
          command: grep -qx 'no answer' /srv/shop/announcements && echo yes || echo no
          label: {en: announced while down, ru: 'объявлено, хотя магазин не работал'}
    expect:
      equals:
        all: {announced: 'no'}
    advice:
      en: shop-announce ran although the shop did not answer. The run has to fail before that task.
      ru: shop-announce выполнилась, хотя магазин не отвечал. Запуск должен завершиться ошибкой раньше этой задачи.
