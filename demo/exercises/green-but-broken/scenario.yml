format: 1
order: 270
title: {en: 'All is green, and nothing works', ru: 'Всё зелёное, а ничего не работает'}
exercise:
  task:
    en: |
      The shop's owner writes: "On one of our servers tea has the wrong price, the payments do not
      reach us, and now orders are not even saved. Yet `site.yml` runs there every night, and every
      night it reports that all is `ok`. I want a report that I can believe."

      The names of the tasks in `site.yml` say just what is wanted. Mend the playbook, so that one
      run makes them true, whatever was changed by hand, and for other values in
      `group_vars/web.yml` too. Other servers have had other edits.

      A task has to report `changed` if it has changed the server, and only then. If the shop still
      cannot take an order, the run has to fail.

      The saved orders must not be lost, nor any other line of `/etc/shop/shop.conf`.

      Press `c`, and look around before you write anything.

      ## Looking around

      First see the complaint for yourself. Then ask of each task what it really did: with `-v`,
      Ansible prints all that a task returned, even a green one.

      ```sh
      lab audit --probes audit.txt
      ansible-playbook site.yml -v
      ssh node2 sudo ls -lA /root /var/log/shop
      ```

      `lab audit` runs the commands in `audit.txt` on all nodes, and shows where they differ. You
      may add your own.

      When the nodes agree, spoil one by hand in some new way, and see what the next run does and
      says. `lab exercise try` sets the practice nodes up anew.
    ru: |
      Пишет владелец магазина: «На одном из серверов у чая не та цена, платежи до нас не доходят, а
      теперь ещё и заказы не сохраняются. При этом `site.yml` выполняется там каждую ночь и каждую
      ночь сообщает, что всё `ok`. Мне нужен отчёт, которому можно верить».

      Названия задач в `site.yml` точно говорят, что требуется. Исправьте плейбук так, чтобы после
      одного запуска всё это было правдой, что бы ни меняли вручную и какие бы значения ни стояли в
      `group_vars/web.yml`. На других серверах правки были другими.

      Задача должна сообщать `changed`, если она изменила сервер, и только тогда. Если магазин всё
      равно не может принять заказ, запуск должен завершиться ошибкой.

      Нельзя терять сохранённые заказы и остальные строки `/etc/shop/shop.conf`.

      Прежде чем писать, нажмите `c` и осмотритесь.

      ## Как осмотреться

      Сначала проверьте жалобу сами. Потом выясните, что на самом деле сделала каждая задача: с
      `-v` Ansible печатает всё, что она вернула, даже если она зелёная.

      ```sh
      lab audit --probes audit.txt
      ansible-playbook site.yml -v
      ssh node2 sudo ls -lA /root /var/log/shop
      ```

      `lab audit` выполняет на всех узлах команды из `audit.txt` и показывает, чем узлы различаются.
      Туда можно дописать свои.

      Когда узлы станут одинаковыми, испортите один из них как-нибудь по-новому и посмотрите, что
      сделает и что скажет следующий запуск. `lab exercise try` подготовит учебные узлы заново.
  why:
    en: >-
      `ok` means only that a task did not complain. `force: false` is content with any file, `sed`
      is content to find nothing, and `failed_when: false` hid a wrong path. Modules that describe
      the state compare it with the node, so they repair any edit, and know whether they did.
      `changed_when: false` alters the report and nothing else. It is true only of a task that
      reads, such as the trial order, and that task is of use only if it can fail.
    ru: >-
      `ok` значит лишь то, что задача не пожаловалась. Для `force: false` годится любой файл, `sed`
      доволен, даже когда ничего не нашёл, а `failed_when: false` скрывал неверный путь. Модули,
      описывающие состояние, сравнивают его с узлом, поэтому исправляют любую правку и знают, было ли
      что исправлять. `changed_when: false` меняет только отчёт. Правду он говорит лишь о задаче,
      которая читает, как пробный заказ, а от неё есть польза, только если она может упасть.
  hints:
    - en: Each of the four tasks is green for a reason of its own. Run the playbook with -v, and read rc and stderr. Then compare what each task looks for with what node2 really has.
      ru: Каждая из четырёх задач зелёная по своей причине. Запустите плейбук с -v и прочитайте rc и stderr. Затем сравните то, что ищет каждая задача, с тем, что на самом деле есть на node2.
    - en: 'Read about force in ansible-doc copy. sed replaces only one old value, and chown names a folder that has moved. changed_when: false and failed_when: false repair nothing: they only silence a task.'
      ru: 'Прочитайте про force в ansible-doc copy. sed заменяет только одно старое значение, а chown обращается к каталогу, который переехал. changed_when: false и failed_when: false ничего не чинят, а только заставляют задачу молчать.'
    - en: 'Drop force: false. Replace the two shell tasks with lineinfile and regexp: ^pay_host=, and with file for /var/lib/shop/orders. Remove each failed_when, and keep changed_when: false only on the trial order.'
      ru: 'Уберите force: false. Две задачи с shell замените на lineinfile с regexp: ^pay_host= и на file для /var/lib/shop/orders. Удалите все failed_when, а changed_when: false оставьте только у пробного заказа.'
  wording:
    - {en: The shop takes orders, ru: Магазин принимает заказы}
    - {en: The price list has just tea at tea_price, ru: В прайс-листе только чай по цене tea_price}
    - {en: The config has our pay_host, ru: В конфигурации указан наш pay_host}
    - en: The folder of orders belongs to shop, with the mode 0750
      ru: Каталог заказов принадлежит shop и имеет права 0750
    - {en: A trial order goes through, ru: Пробный заказ проходит}
    - {en: This was yellow every night., ru: Задача каждую ночь была жёлтой.}
    - {en: This kept waking whoever was on duty., ru: Задача всё время будила дежурного.}
    - {en: A trial order saves nothing., ru: Пробный заказ ничего не сохраняет.}
    - en: 'What to compare, as NAME = COMMAND. Run: lab audit --probes audit.txt'
      ru: 'Что сравнивать, в виде ИМЯ = КОМАНДА. Запуск: lab audit --probes audit.txt'
steps:
  - id: fresh
    title: {en: Start two nodes, ru: Поднимаем два узла}
    fresh: {nodes: 2}

  - id: shop
    title: {en: Set up the shop, ru: Устанавливаем магазин}
    shell:
      all: |
        sudo sh -e <<'END'
        note() {
          echo "$(date -d "$1 days ago" +%F)  $2" | fmt -t >> /root/NOTES
          echo "$(date -d "$1 days ago" +%F)  $3" | fmt -t -w 130 >> /root/NOTES.ru
        }
        useradd --system shop
        mkdir -p /etc/shop /var/lib/shop /var/log/shop /var/lib/lab-checks
        cat > /usr/local/bin/shop-try <<'PROGRAM'
        #!/bin/sh
        # Goes through an order as the shop does, and saves nothing. Run it as root.
        . /etc/shop/shop.conf
        echo "$(cat /etc/shop/prices), paid through $pay_host"
        if [ -z "$till" ]; then
          echo 'Refused: the till has no number. Only the bank can give one.' >&2
          exit 1
        fi
        if ! setpriv --reuid shop --regid shop --clear-groups test -w /var/lib/shop/orders; then
          echo 'Refused: cannot write to /var/lib/shop/orders.' >&2
          exit 1
        fi
        echo 'The order goes through.'
        PROGRAM
        chmod 755 /usr/local/bin/shop-try
        echo 'tea 300' > /etc/shop/prices
        printf '%s\n' "till=$(shuf -i 100000-999999 -n 1)" spare_pay_host=pay9 > /var/lib/lab-checks/lines
        echo pay_host=pay1 | cat - /var/lib/lab-checks/lines > /etc/shop/shop.conf
        touch -d '120 days ago' /etc/shop/*

        install -d -o shop -g shop -m 750 /var/lib/shop/orders
        for days in 12 11 10; do
          order=/var/lib/shop/orders/$(date -d "$days days ago" +%F)
          echo "$(uuidgen) tea" > "$order"
          chown shop: "$order"
          touch -d "$days days ago" "$order"
        done
        sha256sum /var/lib/shop/orders/* > /var/lib/lab-checks/orders

        for days in 28 21 14 7 6 5 4 3 2 1; do
          echo "$(date -d "$days days ago" +%F) 03:00 site.yml ok=4 changed=0 failed=0"
        done > /var/log/shop/nightly.log
        note 120 'The bank has closed pay0. Added a task that switches to the new host.' \
          'Банк закрыл pay0. Добавил задачу, которая переключает на новый адрес.'
        note 80 'Updated the shop. The new version keeps its orders in /var/lib/shop/orders.' \
          'Обновил магазин. Новая версия хранит заказы в /var/lib/shop/orders.'
        note 79 'The nightly run was red, and it is always yellow. The owner asks for green. Done.' \
          'Ночной запуск был красным, а жёлтый он вообще всегда. Владелец просит зелёный. Сделал.'
        printf '%s\n' 'mv /var/spool/shop /var/lib/shop/orders' shop-try exit > /root/.bash_history
        END

  - id: history
    title: {en: Let a month go by, ru: Проходит месяц}
    shell:
      node2: |
        sudo sh -e <<'END'
        note() {
          echo "$(date -d "$1 days ago" +%F)  $2" | fmt -t >> /root/NOTES
          echo "$(date -d "$1 days ago" +%F)  $3" | fmt -t -w 130 >> /root/NOTES.ru
        }
        echo 'tea 199' > /etc/shop/prices
        touch -d '26 days ago' /etc/shop/prices
        sed -i 's/^pay_host=.*/pay_host=pay-test/' /etc/shop/shop.conf
        chown root: /var/lib/shop/orders
        chmod 755 /var/lib/shop/orders
        note 26 'A sale for one day, and a test of payments. No need to undo them: Ansible will, at night.' \
          'Однодневная распродажа и проверка платежей. Откатывать не буду: ночью Ansible сам всё вернёт.'
        note 9 'Deleted the orders by mistake. Put them back from a copy, all are there.' \
          'Случайно удалил заказы. Вернул из копии, все на месте.'
        for days in 9 6 3 1; do
          echo "$(date -d "$days days ago" +%F) 12:04 order not saved: Permission denied"
        done > /var/log/shop/errors.log
        printf '%s\n' 'nano /etc/shop/prices' 'nano /etc/shop/shop.conf' 'rm -r /var/lib/shop/orders' \
          'mkdir /var/lib/shop/orders' 'cp -p /mnt/copy/* /var/lib/shop/orders/' exit >> /root/.bash_history
        END

  - id: apply
    title: {en: The playbook succeeds, ru: Плейбук выполняется без ошибок}
    play: {playbook: starter/site.yml}

  - id: kept
    title: {en: Nothing that is needed is lost, ru: Ничего нужного не пропало}
    points: 0
    probe:
      read: &needed
        orders:
          command: sudo sha256sum --status -c /var/lib/lab-checks/orders 2> /dev/null && echo kept || echo gone
          label: {en: saved orders, ru: сохранённые заказы}
          advice:
            en: The orders have to stay in their folder as they are. A task may remove or move that folder.
            ru: Заказы должны остаться в своём каталоге как есть. Возможно, задача удаляет или переносит этот каталог.
        lines:
          command: sudo cat /etc/shop/shop.conf 2> /dev/null | grep -vxFf - /var/lib/lab-checks/lines | cut -d= -f1 | xargs | grep . || echo none
          label: {en: lost lines of shop.conf, ru: пропавшие строки shop.conf}
          advice:
            en: These lines are gone or changed. A task may write the whole file, though each server has a number of its own there. Or a pattern may find more than its own line.
            ru: Эти строки пропали или изменились. Возможно, задача пишет весь файл, хотя у каждого сервера там свой номер. Или шаблон поиска находит не только свою строку.
    expect:
      equals:
        all: &nothing-lost {orders: kept, lines: none}

  - id: works
    title: {en: The names of the tasks are true, ru: Названия задач стали правдой}
    points: 2
    probe:
      read:
        price:
          command: &price sudo cat /etc/shop/prices 2> /dev/null || echo absent
          label: {en: price list, ru: прайс-лист}
          advice: &look
            en: The run was green, and this is wrong all the same. Press c, run the playbook with -v, and compare what the task does with what its name says.
            ru: Запуск прошёл без ошибок, а значение всё равно неверное. Нажмите c, запустите плейбук с -v и сравните то, что задача делает, с её названием.
        pay:
          command: &pay sudo grep '^pay_host=' /etc/shop/shop.conf | xargs | grep . || echo none
          label: {en: payments, ru: платежи}
          advice: *look
          if_found:
            'pay_host=* pay_host=*':
              en: The old line has stayed beside the new one. The task has to find its line whatever value that holds.
              ru: Старая строка осталась рядом с новой. Задача должна находить свою строку, какое бы значение в ней ни стояло.
        folder:
          command: &folder sudo stat -Lc '%U %a' /var/lib/shop/orders 2> /dev/null || echo absent
          label: {en: owner and mode of the orders' folder, ru: владелец и права каталога заказов}
          advice:
            en: The folder has to belong to shop, with the mode 0750. Find out where the shop really saves its orders, and whether the task reaches that folder.
            ru: Каталог должен принадлежать shop и иметь права 0750. Выясните, где магазин на самом деле хранит заказы и добирается ли туда задача.
    expect:
      equals:
        all: {price: tea 300, pay: pay_host=pay1, folder: shop 750}

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    play: {playbook: starter/site.yml, snapshot: true}
    expect:
      claims: [idempotent, runs]

  - id: edits
    title: {en: Make other edits by hand, ru: Вносим вручную другие правки}
    shell:
      node1: |
        sudo rm -f /etc/shop/prices
        sudo sed -i '/^pay_host=/d' /etc/shop/shop.conf
        sudo chmod 550 /var/lib/shop/orders || true
      node2: |
        printf 'tea 1\ncake 1\n' | sudo tee /etc/shop/prices > /dev/null
        sudo sed -i "s/^pay_host=.*/pay_host=test$(shuf -i 100-999 -n 1)/" /etc/shop/shop.conf
        sudo chown nobody /var/lib/shop/orders || true

  - id: honest
    title: {en: The report tells of each repair, ru: В отчёте видно каждое исправление}
    points: 2
    play:
      playbook: starter/site.yml
      args: [-e, tea_price=350 pay_host=pay2]
      snapshot: true
    expect:
      equals:
        all: {hidden_changes: 0}
    advice:
      en: 'A task changed the server, and reported ok. It may have a changed_when that is not true of what it does.'
      ru: 'Задача изменила сервер, а сообщила ok. Возможно, у неё есть changed_when, который не соответствует тому, что она делает.'

  - id: healed
    title: {en: Other edits are repaired too, ru: Другие правки тоже исправлены}
    points: 2
    probe:
      read:
        price:
          command: *price
          label: {en: price list, ru: прайс-лист}
          advice:
            en: The lab changed tea_price, removed the price list on node1, and added a line to it on node2. The price may be typed in, or the task may not describe the whole file.
            ru: Лаборатория изменила tea_price, на node1 удалила прайс-лист, а на node2 дописала в него строку. Возможно, цена вписана прямо в плейбук или задача описывает не весь файл.
        pay:
          command: *pay
          label: {en: payments, ru: платежи}
          advice:
            en: The lab changed pay_host, and spoilt its line with a new value. A value may be typed into the task, be it the one that it writes or the one that it looks for.
            ru: Лаборатория изменила pay_host и вписала в его строку новое неверное значение. Возможно, прямо в задачу вписано значение, которое она пишет или ищет.
          if_found:
            'pay_host=* pay_host=*':
              en: The old line has stayed beside the new one. The task has to find its line whatever value that holds.
              ru: Старая строка осталась рядом с новой. Задача должна находить свою строку, какое бы значение в ней ни стояло.
            'none':
              en: On node1 the lab deleted the line. The task may only replace a line that is there, as sed and the module replace do.
              ru: На node1 лаборатория удалила эту строку. Возможно, задача умеет только заменять существующую, как sed и модуль replace.
        folder:
          command: *folder
          label: {en: owner and mode of the orders' folder, ru: владелец и права каталога заказов}
          advice:
            en: The lab changed the folder's mode on node1, and its owner on node2. Each has to be repaired, even if the other is right.
            ru: Лаборатория изменила на node1 права каталога, а на node2 — владельца. Исправлять нужно и то и другое, даже по отдельности.
    expect:
      equals:
        all: {price: tea 350, pay: pay_host=pay2, folder: shop 750}

  - id: still
    title: {en: Nothing is lost this time either, ru: И на этот раз ничего не пропало}
    points: 0
    probe:
      read: *needed
    expect:
      equals:
        all: *nothing-lost

  - id: break
    title: {en: Break node1 beyond the playbook's repair, ru: 'Ломаем node1 так, что плейбуку не починить'}
    shell:
      node1: sudo sed -i '/^till=/d' /etc/shop/shop.conf || true

  - id: red
    title: {en: A shop that cannot take an order fails the run, ru: 'Если заказ не проходит, запуск завершается ошибкой'}
    points: 2
    play: {playbook: starter/site.yml, args: [--limit, node1, -e, tea_price=350 pay_host=pay2]}
    expect:
      equals:
        run: {exit: 2}
    advice:
      en: The lab took away the till's number, so shop-try refuses the order. The playbook may not try an order, may try one only after a change, or may hide the failure, as failed_when and ignore_errors can.
      ru: Лаборатория удалила номер кассы, и shop-try отклоняет заказ. Возможно, плейбук не делает пробного заказа, делает его только после изменений или скрывает ошибку, например через failed_when или ignore_errors.
