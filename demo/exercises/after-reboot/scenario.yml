format: 1
order: 290
title: {en: The shop is gone after each reboot, ru: После каждой перезагрузки магазин пропадает}
exercise:
  task:
    en: |
      The shop's owner writes: "Each time a server reboots, the shop on port 8080 is gone until
      whoever is on duty brings it back. And then customers call about orders that we have no trace
      of. Both servers work now, but tonight the data centre will reboot them."

      Write `site.yml`, which will be run before that. After the reboot, the shop has to come back
      by itself, with no further run. You may stop it for a moment now, but it has to work when the
      run ends. A second run changes nothing.

      No order may be lost or doubled: neither today's, nor one that comes between your run and the
      reboot.

      The lab grades on servers with the same faults, where names and orders may be different.

      Press `c`, and look around before you write anything.

      ## Looking around

      Find out how the shop is started, and what the person on duty does to bring it back:

      ```sh
      ssh node1 curl -sS 127.0.0.1:8080/orders
      ssh node1 sudo systemctl status shop
      ssh node1 sudo ls -lA /root
      ```

      You may reboot a practice node. `lab audit` runs the commands in `audit.txt` on all nodes, and
      can tell what has changed since it last looked:

      ```sh
      lab audit --probes audit.txt --save before.json
      ansible node1 --become -m reboot
      lab audit --probes audit.txt --baseline before.json
      ```

      That node then suffers all that the owner complains of. Before you try your playbook, set the
      practice nodes up anew with `lab exercise try`.
    ru: |
      Пишет владелец магазина: «После каждой перезагрузки сервера магазин на порту 8080 не отвечает,
      пока его не поднимет дежурный. А потом покупатели звонят насчёт заказов, которых у нас и следа
      нет. Сейчас оба сервера работают, но этой ночью дата-центр их перезагрузит».

      Напишите `site.yml`: его запустят до перезагрузки. После неё магазин должен подняться сам, без
      нового запуска. Сейчас его можно ненадолго остановить, но к концу запуска он должен работать.
      Второй запуск ничего не меняет.

      Ни один заказ не должен пропасть или задвоиться: ни сегодняшний, ни тот, что придёт между вашим
      запуском и перезагрузкой.

      Проверка идёт на серверах с теми же неисправностями, но имена и заказы там могут быть другими.

      Прежде чем писать, нажмите `c` и осмотритесь.

      ## Как осмотреться

      Выясните, как запускается магазин и что делает дежурный, чтобы его поднять:

      ```sh
      ssh node1 curl -sS 127.0.0.1:8080/orders
      ssh node1 sudo systemctl status shop
      ssh node1 sudo ls -lA /root
      ```

      Учебный узел можно перезагрузить. `lab audit` выполняет на всех узлах команды из `audit.txt` и
      умеет показывать, что изменилось с прошлого раза:

      ```sh
      lab audit --probes audit.txt --save before.json
      ansible node1 --become -m reboot
      lab audit --probes audit.txt --baseline before.json
      ```

      С этим узлом случится всё, на что жалуется владелец. Поэтому, прежде чем пробовать свой
      плейбук, подготовьте учебные узлы заново: `lab exercise try`.
  why:
    en: >-
      One fault hid another. The service was not enabled, so nothing tried to start it. Once it is,
      it finds that the reboot has emptied `/tmp`, with the orders in it. The playbook asks the
      config where they are, since that name differs on each server. It stops the shop before it
      copies them, or an order could land in the old file. `when` makes the move happen only once.
      Running the duty script at boot would bring the shop back, and go on losing orders.
    ru: >-
      Одна неисправность скрывала другую. Служба не была включена, и никто не пытался её запустить.
      А включённая, она обнаружила бы, что перезагрузка очистила `/tmp` вместе с заказами. Где они
      лежат, плейбук узнаёт из конфигурации: на каждом сервере имя своё. Перед копированием он
      останавливает магазин, иначе новый заказ мог бы попасть в старый файл. Благодаря `when`
      переезд случается один раз. Скрипт дежурного при загрузке поднимал бы магазин, но заказы
      терялись бы по-прежнему.
  hints:
    - en: Read /root/NOTES and the script beside it. Each thing that the script has to do is something that the reboot did not do, or undid. There is more than one.
      ru: Прочитайте /root/NOTES.ru и скрипт рядом с ним. Всё, что скрипту приходится делать, — это то, чего перезагрузка не сделала или что она уничтожила. Причина не одна.
    - en: The service is not enabled. And data= in /etc/shop.conf names a folder in /tmp, which a reboot empties. Today's orders are only there, and that folder has another name on each server.
      ru: Служба не включена. А data= в /etc/shop.conf указывает на каталог в /tmp, который очищается при перезагрузке. Сегодняшние заказы есть только там, и на каждом сервере этот каталог называется по-своему.
    - en: 'Read data= with a command, and register it. When it is not /var/lib/shop yet, stop the shop, copy the file orders there with remote_src: true and owner: shop, and change the line. Last, keep the service started and enabled.'
      ru: 'Прочитайте data= командой и сохраните через register. Если там ещё не /var/lib/shop, остановите магазин, скопируйте туда файл orders с remote_src: true и owner: shop и замените строку. Последней задачей запустите службу и включите её автозапуск.'
  wording:
    - {en: The shop outlives a reboot, ru: Магазин переживает перезагрузку}
    - {en: Ask the config where the orders are, ru: 'Узнать из конфигурации, где лежат заказы'}
    - {en: Move the orders to a lasting place, ru: Перенести заказы в надёжное место}
    - {en: The shop takes no order during the move, ru: Во время переезда магазин не принимает заказы}
    - {en: The orders are copied, ru: Заказы скопированы}
    - {en: The config names the new place, ru: В конфигурации указано новое место}
    - en: The shop runs, also after a reboot
      ru: Магазин работает, в том числе после перезагрузки
    - en: Write your tasks here, indented as this line is.
      ru: Пишите задачи здесь, с таким же отступом, как у этой строки.
    - en: 'What to compare, as NAME = COMMAND. Run: lab audit --probes audit.txt'
      ru: 'Что сравнивать, в виде ИМЯ = КОМАНДА. Запуск: lab audit --probes audit.txt'
steps:
  - id: fresh
    title: {en: Start two nodes, ru: Поднимаем два узла}
    fresh: {nodes: 2, systemd: true}

  - id: history
    title: {en: Set up the shop and its past, ru: Устанавливаем магазин с его прошлым}
    shell:
      all: |
        sudo sh -e <<'END'
        note() {
          echo "$(date -d "$1 days ago" +%F)  $2" | fmt -t >> /root/NOTES
          echo "$(date -d "$1 days ago" +%F)  $3" | fmt -t -w 130 >> /root/NOTES.ru
        }
        order() {
          echo "$(date -d "$1 days ago" +%F) order $(shuf -i 100000-999999 -n 1): $2"
        }
        useradd --system shop
        cat > /usr/local/bin/shop <<'PROGRAM'
        #!/usr/bin/python3
        """GET /orders lists the orders, and POST adds one."""

        from http.server import BaseHTTPRequestHandler, HTTPServer
        from pathlib import Path

        lines = Path("/etc/shop.conf").read_text().splitlines()
        config = dict(line.split("=", 1) for line in lines if "=" in line)
        orders = Path(config["data"], "orders")
        orders.open("r+").close()  # A shop that cannot save an order must not open.


        class Shop(BaseHTTPRequestHandler):
            def do_GET(self):
                self.answer(orders.read_bytes() if self.path == "/orders" else b"The shop is open\n")

            def do_POST(self):
                with orders.open("ab") as file:
                    file.write(self.rfile.read(int(self.headers["Content-Length"])) + b"\n")
                self.answer(b"Thank you\n")

            def answer(self, body):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(body)


        HTTPServer(("", 8080), Shop).serve_forever()
        PROGRAM
        cat > /etc/systemd/system/shop.service <<'UNIT'
        [Unit]
        Description=The shop

        [Service]
        ExecStart=/usr/local/bin/shop
        User=shop

        [Install]
        WantedBy=multi-user.target
        UNIT
        cat > /usr/local/bin/shop-backup <<'PROGRAM'
        #!/bin/sh
        cp "$(sed -n 's/^data=//p' /etc/shop.conf)/orders" /var/backups/shop-orders
        PROGRAM
        cat > /root/shop-up <<'PROGRAM'
        #!/bin/sh -e
        data=$(mktemp -d -t shop.XXXXXX)
        cp /var/backups/shop-orders "$data/orders"
        chown -R shop: "$data"
        sed -i "s|^data=.*|data=$data|" /etc/shop.conf
        systemctl restart shop
        PROGRAM
        chmod 755 /usr/local/bin/shop /usr/local/bin/shop-backup /root/shop-up
        echo '10 3 * * * root /usr/local/bin/shop-backup' > /etc/cron.d/shop-backup
        echo data=/var/lib/shop > /etc/shop.conf

        mkdir -p /var/lib/shop /var/lib/lab-checks /var/backups
        order 61 tea > /var/lib/shop/orders
        chown -R shop: /var/lib/shop
        { cat /var/lib/shop/orders; order 30 coffee; order 2 cake; } > /var/backups/shop-orders
        touch -d '61 days ago' /var/lib/shop/orders /var/lib/shop
        touch -d 'yesterday 03:10' /var/backups/shop-orders
        touch -d '41 days ago' /root/shop-up
        touch -d '300 days ago' /etc/systemd/system/shop.service /usr/local/bin/shop*
        /root/shop-up
        orders=$(sed -n 's/^data=//p' /etc/shop.conf)/orders
        { order 0 tea; order 0 honey; } >> "$orders"
        cp "$orders" /var/lib/lab-checks/orders

        note 60 '/var is full, and the shop keeps crashing. Switched it off, found it room elsewhere, started it. Only until the new disk comes.' \
          'На /var кончилось место, магазин всё время падает. Выключил его, нашёл место в другом каталоге, запустил. Это только до нового диска.'
        note 52 'The new disk is in. /var has plenty of room.' 'Поставили новый диск. Места на /var теперь полно.'
        note 41 'A reboot, and no shop. No time to find out why. Wrote /root/shop-up: run it if this happens again.' \
          'После перезагрузки магазина нет. Разбираться некогда. Написал /root/shop-up: если повторится, запускайте его.'
        note 19 'A reboot. Ran shop-up. Two customers say that they ordered that day, but we have no such orders.' \
          'Перезагрузка. Запустил shop-up. Двое покупателей уверяют, что заказывали в тот день, но таких заказов у нас нет.'
        note 3 'A reboot. Ran shop-up.' 'Перезагрузка. Запустил shop-up.'
        printf '%s\n' 'df -h' 'systemctl disable --now shop' 'cp -a /var/lib/shop /tmp/' 'nano /etc/shop.conf' \
          'systemctl start shop' exit 'curl 127.0.0.1:8080' 'systemctl start shop' 'journalctl -u shop' \
          'nano shop-up' ./shop-up exit ./shop-up exit ./shop-up exit > /root/.bash_history
        END

  - id: apply
    title: {en: The playbook succeeds, ru: Плейбук выполняется без ошибок}
    play: {playbook: starter/site.yml}
    expect:
      claims: [runs]

  - id: kept
    title: {en: The shop works and has all its orders, ru: 'Магазин работает, и все заказы на месте'}
    points: 0
    probe:
      wait: 5
      read:
        page:
          http: http://127.0.0.1:8080
          label: {en: port 8080, ru: порт 8080}
          advice:
            en: The shop worked before the run. It may have been left stopped, or may end as it starts. On the node, sudo journalctl -u shop tells which.
            ru: До запуска магазин работал. Возможно, его остановили и не запустили или он падает при старте. Это покажет sudo journalctl -u shop на узле.
        orders:
          command: &orders curl -sm 3 --noproxy '*' 127.0.0.1:8080/orders | grep -cxFf /var/lib/lab-checks/orders | sed 's|$|/5|'
          label: {en: orders, ru: заказы}
          if_found:
            '[0-4]/5':
              en: The shop no longer has all its orders. It may have been given an old copy, or none. Only the file that it was using has today's orders, and its path differs on each server.
              ru: У магазина остались не все заказы. Возможно, ему досталась старая копия или не досталось никакой. Сегодняшние заказы есть только в файле, с которым он работал, а путь к нему на каждом сервере свой.
          advice: &doubled
            en: Some orders are there twice. Two copies may have been joined, though the newer one already holds the older.
            ru: Некоторые заказы задвоились. Возможно, склеены две копии, хотя в новой уже есть всё из старой.
    expect:
      equals:
        all: {page: The shop is open, orders: 5/5}

  - id: customer
    title: {en: A customer places one more order, ru: Покупатель делает ещё один заказ}
    shell:
      all: curl -sm 5 --noproxy '*' -d 'evening order' 127.0.0.1:8080/orders || true

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    play: {playbook: starter/site.yml, snapshot: true}
    expect:
      claims: [idempotent, runs]

  - id: reboot
    title: {en: The data centre reboots the servers, ru: Дата-центр перезагружает серверы}
    fresh: {nodes: 2, systemd: true, keep: true, restart: true}

  - id: back
    title: {en: The shop has come back by itself, ru: Магазин поднялся сам}
    points: 2
    probe:
      wait: 8
      read:
        page:
          command: curl -sm 3 --noproxy '*' 127.0.0.1:8080 || echo "shop.service $(systemctl is-active shop)"
          label: {en: port 8080, ru: порт 8080}
          if_found:
            'shop.service inactive':
              en: The service has not even failed, so perhaps nothing tried to start it. See what systemctl status shop says of it on a practice node.
              ru: 'Служба даже не упала: возможно, её никто и не пытался запустить. Посмотрите, что говорит о ней systemctl status shop на учебном узле.'
          advice:
            en: The shop was started at boot, and does not answer. Something that it needs may not have outlived the reboot. Reboot a practice node after your run, and read sudo journalctl -u shop there.
            ru: При загрузке магазин запускался, но не отвечает. Возможно, что-то нужное ему не пережило перезагрузку. Перезагрузите учебный узел после своего плейбука и прочитайте на нём sudo journalctl -u shop.
    expect:
      equals:
        all: {page: The shop is open}

  - id: saved
    title: {en: No order is lost in the reboot, ru: При перезагрузке не пропал ни один заказ}
    points: 2
    probe:
      read:
        orders:
          command: *orders
          label: {en: earlier orders, ru: прежние заказы}
          if_found:
            '[0-4]/5':
              en: The reboot has cost orders. The shop may still keep them in a place that does not outlive it, and come back with an old copy or none.
              ru: Перезагрузка стоила магазину заказов. Возможно, он по-прежнему хранит их там, где они её не переживают, и поднимается со старой копией или вовсе без неё.
          advice: *doubled
        evening:
          command: curl -sm 3 --noproxy '*' 127.0.0.1:8080/orders | grep -cx 'evening order' | sed 's|$|/1|'
          label: {en: the order that came after your run, ru: 'заказ, пришедший после вашего запуска'}
          if_found:
            '0/1':
              en: That order may have gone to the old place. The shop reads its config only as it starts, and a copy made during the run cannot hold what came later.
              ru: Возможно, этот заказ попал на старое место. Конфигурацию магазин читает только при старте, а в копии, сделанной во время запуска, более поздних заказов нет.
          advice: *doubled
    expect:
      equals:
        all: {orders: 5/5, evening: 1/1}
