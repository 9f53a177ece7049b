format: 1
order: 246
title: {en: Test the shop with a playbook, ru: Проверить магазин плейбуком}
exercise:
  task:
    en: |
      `verify.yml` runs after each release, and only checks that the shop's port is open. It has
      stayed green through three incidents. Make it a real test:

      1. It fails unless `http://localhost:8080/` answers on the node with the status 200.
      2. It fails unless `http://localhost:8080/version` answers with exactly the value of
         `shop_version`, whatever that is.
      3. It fails unless the file `/etc/shop/api.key` has the mode `0600`.
      4. On a node where all three hold, it succeeds with `changed=0`.
      5. It changes nothing on any node, and so repairs nothing.

      The lab runs it on a healthy node, on that node broken in each of the three ways in turn, and
      after another release, where it also tries another `shop_version` and another mode of the key.

      ## A playbook that only looks

      A green deployment shows that its tasks ran, and not that the shop works. A test asks the
      running service, as a customer would. It looks with a module that changes nothing, keeps the
      result with `register`, and judges it with `assert`:

      ```yaml
      - name: Look at the mail queue
        ansible.builtin.stat:
          path: /var/spool/mail-queue
        register: queue

      - name: The queue belongs to the mail server
        ansible.builtin.assert:
          that: queue.stat.pw_name == 'mail'
          fail_msg: The queue belongs to {{ queue.stat.pw_name }}.
      ```

      The module `uri` sends a request from the node. With `return_content: true`, its result also
      has the text of the answer, as `content`.

      Trust a test only once you have seen it fail. With `c`, break the practice node: `shop-break`
      takes `page`, `version` or `key`, and `none` mends it.

      ```sh
      ssh node1 sudo shop-break page
      ssh node1 curl -si localhost:8080
      ansible-playbook verify.yml
      ssh node1 sudo shop-break none
      ```

      Read more: `ansible-doc uri`, and `ansible-doc stat`
    ru: |
      `verify.yml` запускают после каждого выпуска, но проверяет он только то, что порт магазина
      открыт. Было уже три аварии, а он оставался зелёным. Сделайте из него настоящий тест:

      1. Он завершается ошибкой, если `http://localhost:8080/` на узле отвечает не кодом 200.
      2. Он завершается ошибкой, если ответ `http://localhost:8080/version` не равен в точности
         значению `shop_version`, каким бы оно ни было.
      3. Он завершается ошибкой, если права файла `/etc/shop/api.key` — не `0600`.
      4. На узле, где всё это в порядке, он проходит с `changed=0`.
      5. Он ничего не меняет ни на каком узле, а значит, ничего и не чинит.

      Лаборатория запустит его на исправном узле, затем по очереди с каждой из трёх поломок и,
      наконец, после нового выпуска, в том числе с другой `shop_version` и другими правами ключа.

      ## Плейбук, который только смотрит

      Зелёное развёртывание говорит о том, что задачи выполнились, а не о том, что магазин работает.
      Тест обращается к работающей службе, как это сделал бы покупатель. Он смотрит модулем, который
      ничего не меняет, сохраняет результат через `register` и оценивает его через `assert`:

      ```yaml
      - name: Смотрим на почтовую очередь
        ansible.builtin.stat:
          path: /var/spool/mail-queue
        register: queue

      - name: Очередь принадлежит почтовому серверу
        ansible.builtin.assert:
          that: queue.stat.pw_name == 'mail'
          fail_msg: Очередь принадлежит {{ queue.stat.pw_name }}.
      ```

      Модуль `uri` отправляет запрос с узла. С `return_content: true` в его результате будет и текст
      ответа, под именем `content`.

      Тесту можно верить, только если вы видели, как он падает. Нажмите `c` и сломайте учебный узел:
      `shop-break` принимает `page`, `version` или `key`, а с `none` всё чинит.

      ```sh
      ssh node1 sudo shop-break page
      ssh node1 curl -si localhost:8080
      ansible-playbook verify.yml
      ssh node1 sudo shop-break none
      ```

      Подробнее: `ansible-doc uri` и `ansible-doc stat`
  why:
    en: >-
      An open port shows only that some process listens, so the test asks the shop itself. `uri`
      fails on any status but 200, and needs no `assert` for that. The version is compared with
      `==`, because `in` would also accept `2.1.0-rc1`. The key is read with `stat`: `file` would
      mend the mode and stay green, and nobody would learn that the key had been exposed. A test
      that changes nothing is safe to run on live servers at any time.
    ru: >-
      Открытый порт говорит лишь о том, что его кто-то слушает, поэтому тест спрашивает сам магазин.
      `uri` падает при любом коде, кроме 200, и `assert` для этого не нужен. Версия сравнивается
      через `==`, ведь `in` принял бы и `2.1.0-rc1`. На ключ смотрит `stat`: `file` исправил бы
      права и остался зелёным, и никто не узнал бы, что ключ был доступен другим. Тест, который ничего не
      меняет, можно в любой момент запускать на рабочих серверах.
  hints:
    - en: Take one requirement at a time. Break the practice node in that way, and add tasks until the playbook fails. Then mend the node, and see it pass.
      ru: Берите требования по одному. Сломайте учебный узел нужным способом и добавляйте задачи, пока плейбук не упадёт. Затем почините узел и убедитесь, что он проходит.
    - en: uri alone fails on a status other than 200. The version takes uri and then assert, and the key takes stat and then assert.
      ru: При коде, отличном от 200, uri падает сам. Для версии нужны uri и затем assert, а для ключа — stat и затем assert.
    - en: 'After uri with return_content: true and register: served, assert served.content == shop_version. After stat with register: key, assert key.stat.mode == ''0600'', with the quotes.'
      ru: 'После uri с return_content: true и register: served проверьте served.content == shop_version. После stat с register: key проверьте key.stat.mode == ''0600'', именно в кавычках.'
  wording:
    - {en: The shop works, ru: Магазин работает}
    - {en: The port is open, ru: Порт открыт}
    - {en: The front page opens, ru: Главная страница открывается}
    - {en: Ask the shop for its version, ru: Спрашиваем у магазина версию}
    - {en: The wanted version is running, ru: Работает нужная версия}
    - {en: Look at the key, ru: Смотрим на ключ}
    - {en: Only its owner can read the key, ru: Ключ может прочитать только владелец}
steps:
  - id: fresh
    title: {en: Start a blank node, ru: Поднимаем чистый узел}
    fresh: {nodes: 1}

  # Each fault changes one thing and mends the others, so a run can fail for that reason alone.
  - id: prepare
    title: {en: Start a healthy shop, ru: Запускаем исправный магазин}
    shell:
      all: |
        sudo sh -e <<'END'
        mkdir /etc/shop /var/lib/shop
        uuidgen > /etc/shop/api.key
        echo 2.1.0 > /var/lib/shop/release
        cat > /usr/local/bin/shop <<'PROGRAM'
        #!/usr/bin/python3
        import http.server, pathlib, socketserver

        class Shop(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                state = pathlib.Path("/var/lib/shop")
                fault = (state / "fault").read_text().strip()
                version = (state / "release").read_text().strip()
                pages = {
                    "/": (500 if fault == "page" else 200, "<h1>Fresh bread</h1>\n"),
                    "/version": (200, version + "-rc1" if fault == "version" else version),
                }
                status, text = pages.get(self.path.partition("?")[0], (404, "No such page\n"))
                self.send_response(status)
                self.send_header("Content-Length", len(text))
                self.end_headers()
                if self.command == "GET":
                    self.wfile.write(text.encode())

            do_HEAD = do_GET

        socketserver.ThreadingTCPServer.allow_reuse_address = True
        socketserver.ThreadingTCPServer(("", 8080), Shop).serve_forever()
        PROGRAM
        cat > /usr/local/bin/shop-break <<'SCRIPT'
        #!/bin/sh -e
        case "$1" in
          page | version | none) chmod 600 /etc/shop/api.key ;;
          key) chmod 640 /etc/shop/api.key ;;
          *) echo 'Usage: sudo shop-break page|version|key|none' >&2; exit 2 ;;
        esac
        echo "$1" > /var/lib/shop/fault
        SCRIPT
        chmod 755 /usr/local/bin/shop /usr/local/bin/shop-break
        shop-break none
        setsid -f shop < /dev/null > /dev/null 2>&1
        for try in $(seq 300); do curl -sf localhost:8080 > /dev/null && exit; sleep 0.2; done
        exit 1
        END

  - id: healthy
    title: {en: 'A healthy shop passes, and nothing changes', ru: 'Исправный магазин проходит тест, и ничего не меняется'}
    points: 0
    play: &test {playbook: starter/verify.yml, snapshot: true}
    expect: &passes
      equals:
        run: {exit: 0}
        all: {changed: 0, files_changed: 0}
    advice: &looks
      en: 'A test only looks, as uri and stat do. command and shell report changed unless they have changed_when: false, and no task may write a file on the node.'
      ru: 'Тест только смотрит, как это делают uri и stat. command и shell без changed_when: false сообщают changed, а писать файлы на узле нельзя ни одной задаче.'

  - id: break-page
    title: {en: Make the front page answer with 500, ru: Главная страница начинает отвечать кодом 500}
    shell: {all: sudo shop-break page}

  - id: page
    title: {en: A broken front page fails the test, ru: Со сломанной главной страницей тест падает}
    play: *test
    expect: &fails
      equals:
        run: {exit: 2}
        all: {files_changed: 0}
    advice:
      en: The port was open and /version answered, but / gave the status 500. The test has to request that page and fail, with no change to the node. uri does so, unless ignore_errors or a rescue hides its failure.
      ru: Порт был открыт, и /version отвечал, но страница / вернула код 500. Тест должен запросить её и упасть, ничего не меняя на узле. Так делает uri, если его ошибку не скрывает ignore_errors или rescue.

  - id: break-version
    title: {en: Make the shop run 2.1.0-rc1, ru: Магазин начинает работать на версии 2.1.0-rc1}
    shell: {all: sudo shop-break version}

  - id: version
    title: {en: A wrong version fails the test, ru: С неверной версией тест падает}
    play: *test
    expect: *fails
    advice:
      en: /version answered 2.1.0-rc1, and shop_version was 2.1.0. The test has to compare the whole answer and fail, with no change to the node. A search for one text in the other is not enough.
      ru: /version ответил 2.1.0-rc1, а shop_version была равна 2.1.0. Тест должен сравнить ответ целиком и упасть, ничего не меняя на узле. Искать одну строку внутри другой недостаточно.

  - id: break-key
    title: {en: Give the key the mode 0640, ru: Ключ получает права 0640}
    shell: {all: sudo shop-break key}

  - id: key
    title: {en: 'An exposed key fails the test, and stays as it is', ru: 'Если ключ доступен другим, тест падает и не трогает его'}
    play: *test
    expect: *fails
    advice:
      en: The key had the mode 0640. The test has to compare its mode with 0600 and fail. stat only reads the mode, while file would repair it.
      ru: У ключа были права 0640. Тест должен сравнить их с 0600 и упасть. stat только читает права, а file их исправил бы.

  - id: release
    title: {en: 'Mend the shop, and release 3.0.2', ru: Чиним магазин и выпускаем версию 3.0.2}
    shell: {all: sudo shop-break none && echo 3.0.2 | sudo tee /var/lib/shop/release}

  - id: next
    title:
      en: A healthy shop passes with shop_version=3.0.2 too
      ru: Исправный магазин проходит тест и с shop_version=3.0.2
    points: 0
    play: &test-next {playbook: starter/verify.yml, args: [-e, shop_version=3.0.2], snapshot: true}
    expect: *passes
    advice: *looks

  - id: longer
    title:
      en: With shop_version=3.0.21 the same shop fails the test
      ru: С shop_version=3.0.21 на том же магазине тест падает
    play: {playbook: starter/verify.yml, args: [-e, shop_version=3.0.21], snapshot: true}
    expect: *fails
    advice:
      en: /version answered 3.0.2, which is only the beginning of 3.0.21. The test has to fail unless the two are equal, with no change to the node.
      ru: /version ответил 3.0.2, а это лишь начало строки 3.0.21. Если они не равны, тест должен упасть, ничего не меняя на узле.

  # This mode exposes nothing, so only a comparison of the whole mode notices it.
  - id: narrow-key
    title: {en: Give the key the mode 0400, ru: Ключ получает права 0400}
    shell: {all: sudo chmod 400 /etc/shop/api.key}

  - id: exact
    title: {en: The mode 0400 fails the test too, ru: С правами 0400 тест тоже падает}
    play: *test-next
    expect: *fails
    advice:
      en: The key had the mode 0400. The test has to fail on any mode but 0600, with no change to the node. Compare the whole mode, and not only who may read the key.
      ru: У ключа были права 0400. Тест должен падать при любых правах, кроме 0600, ничего не меняя на узле. Сравнивайте права целиком, а не только то, кто может читать ключ.
