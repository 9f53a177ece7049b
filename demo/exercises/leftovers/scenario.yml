format: 1
order: 260
title: {en: They left long ago, ru: Их давно нет в списках}
exercise:
  task:
    en: |
      The shop's owner writes: "People who no longer work here still have accounts. And the shop
      gives discounts that ended long ago: see what `shop-offers` prints. All that we want is
      listed in `group_vars/web.yml`, and `site.yml` runs with no errors."

      Mend `site.yml`, so that one run puts a server right and a second changes nothing. It has to
      do so for other lists too, and for our other servers, whose leftovers have other names.

      These must not be lost, and they are called the same on every server:

      - the bank's offer, and all that it needs to be renewed each night;
      - your own account `student`, and the system's accounts;
      - anybody's home folder, even if its owner has left.

      Press `c`, and look around before you write anything.

      ## Looking around

      This is a repair, so nobody will tell you what is wrong. A server remembers much of it: in the
      dates and owners of files, in `/var/log`, and in what earlier admins have left in `/root`.

      ```sh
      lab audit --probes audit.txt
      ssh node1 shop-offers
      ssh node1 sudo ls -lA /root
      ```

      `lab audit` runs the commands in `audit.txt` on all nodes, and shows where they differ. You
      may add your own. What is wrong on every node alike is no difference, so log in and read too.

      Before you remove anything, see what would go: `ansible-playbook site.yml --check`. If too
      much has gone, `lab exercise try` sets the practice nodes up anew.
    ru: |
      Пишет владелец магазина: «У тех, кто у нас уже не работает, остались учётные записи. А ещё
      магазин даёт скидки по давно закончившимся акциям: посмотрите, что печатает `shop-offers`.
      Всё, что нам нужно, перечислено в `group_vars/web.yml`, и `site.yml` выполняется без ошибок».

      Исправьте `site.yml`: один запуск должен навести на сервере порядок, а второй — ничего не
      менять. Плейбук должен справиться и с другими списками, и с другими нашими серверами, где
      лишнее называется иначе.

      Вот что терять нельзя (на всех серверах оно называется одинаково):

      - акцию банка и всё, что нужно, чтобы она каждую ночь обновлялась;
      - вашу учётную запись `student` и системные учётные записи;
      - домашние каталоги, даже если их владельцы уволились.

      Прежде чем писать, нажмите `c` и осмотритесь.

      ## Как осмотреться

      Это ремонт, и никто не скажет вам, что именно сломано. Но сервер многое помнит: смотрите на
      даты и владельцев файлов, в `/var/log` и на то, что прежние администраторы оставили в `/root`.

      ```sh
      lab audit --probes audit.txt
      ssh node1 shop-offers
      ssh node1 sudo ls -lA /root
      ```

      `lab audit` выполняет на всех узлах команды из `audit.txt` и показывает, чем узлы различаются.
      Туда можно дописать свои. Ошибку, одинаковую на всех узлах, так не увидеть, поэтому зайдите на
      них и сами.

      Прежде чем удалять, посмотрите, что исчезнет: `ansible-playbook site.yml --check`. Если вы
      удалили лишнее, `lab exercise try` подготовит учебные узлы заново.
  why:
    en: >-
      Ansible does not remember what it has made. A name that leaves a list is just no longer
      mentioned, and stays on the server. So the playbook asks the node what is there, subtracts
      what should be, and removes the rest. A list of things to remove would be out of date with the
      next edit by hand. Such a playbook is dangerous too: not all that is undescribed is unneeded.
      That is why the exceptions are written down, and why it is first run with `--check`.
    ru: >-
      Ansible не помнит, что он создавал. Имя, вычеркнутое из списка, просто больше не упоминается, а
      на сервере остаётся. Поэтому плейбук спрашивает у узла, что на нём есть, вычитает то, что
      должно быть, и удаляет остальное. Список «что удалить» устарел бы с первой же ручной правкой.
      Но такой плейбук опасен: не всё, что не описано, никому не нужно. Поэтому исключения записаны
      явно, а первый запуск делают с `--check`.
  hints:
    - en: The playbook only adds. To see what it should remove, read the program shop-offers, and compare ls -l of its folder and getent passwd with the lists. To see what has to stay, read /root/NOTES and look into /etc/cron.d.
      ru: Плейбук умеет только добавлять. Чтобы понять, что удалять, прочитайте программу shop-offers и сравните со списками ls -l её каталога и getent passwd. Чтобы понять, что оставить, прочитайте /root/NOTES.ru и загляните в /etc/cron.d.
    - en: Ask the node what it has, and remove what is not wanted. The module find lists a folder, and getent lists the accounts. People have a uid from 1000 to 59999. The account exchange and the file cashback.conf are the bank's.
      ru: Спросите у узла, что на нём есть, и удалите ненужное. Содержимое каталога перечислит модуль find, а учётные записи — getent. У людей uid от 1000 до 59999. Учётная запись exchange и файл cashback.conf нужны банку.
    - en: 'Give find file_type: any, and the wanted names in excludes. Loop over its files with state: absent. After getent with database: passwd, loop over ansible_facts.getent_passwd | dict2items: item.key is the name, and item.value[1] | int is the uid.'
      ru: 'Дайте find аргумент file_type: any, а нужные имена перечислите в excludes. По его files пройдите циклом со state: absent. После getent с database: passwd пройдите по ansible_facts.getent_passwd | dict2items: в item.key лежит имя, а в item.value[1] | int — uid.'
  wording:
    - {en: The shop has its staff and its offers, ru: У магазина есть сотрудники и акции}
    - {en: The staff have accounts, ru: У сотрудников есть учётные записи}
    - {en: The offers are in force, ru: Акции действуют}
    - {en: Read the accounts, ru: Прочитать учётные записи}
    - {en: No other person has an account, ru: У других людей учётных записей нет}
    - {en: Find the offers that nobody wants, ru: Найти лишние акции}
    - {en: No other offer is in force, ru: Другие акции не действуют}
    - en: The bank's offer is renewed each night by the account exchange.
      ru: Акцию банка каждую ночь обновляет учётная запись exchange.
    - en: The shop reads links too.
      ru: Магазин читает и ссылки.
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
        mkdir -p /etc/shop/offers.d /var/lib/lab-checks
        cd /etc/shop/offers.d
        cat > /usr/local/bin/shop-offers <<'PROGRAM'
        #!/bin/sh
        # Prints the offers that the shop gives now.
        cat /etc/shop/offers.d/*
        PROGRAM
        chmod 755 /usr/local/bin/shop-offers
        echo 'tea 10%' > tea.conf
        echo 'coffee 5%' > coffee.conf
        echo 'summer 20%' > summer.conf
        touch -d '40 days ago' tea.conf coffee.conf
        touch -d '200 days ago' summer.conf

        useradd -m cashier
        useradd -m courier
        useradd -m -s /bin/bash exchange
        useradd -m packer
        echo "route $(uuidgen)" > /home/courier/routes.txt
        chown courier: /home/courier/routes.txt
        touch -d '95 days ago' /home/courier/routes.txt

        cat > /home/exchange/renew <<'PROGRAM'
        #!/bin/sh
        # The bank's code is good for one day.
        echo "cashback 3% (code $(shuf -i 1000-9999 -n 1))" > /etc/shop/offers.d/cashback.conf
        PROGRAM
        chmod 755 /home/exchange/renew
        /home/exchange/renew
        chown exchange: /home/exchange/renew cashback.conf
        echo '15 4 * * * exchange /home/exchange/renew' > /etc/cron.d/exchange
        touch -d '150 days ago' /home/exchange/renew /etc/cron.d/exchange
        touch -d 'yesterday 04:15' cashback.conf

        note 150 "The bank's cashback is on. It renews itself at night. No time to put it into Ansible, will do it on Monday." \
          'Подключили кешбэк от банка. Обновляется сам, по ночам. Внести в Ansible некогда, сделаю в понедельник.'
        note 120 'The summer offer is over. Took it off the list.' 'Летняя акция закончилась. Убрал её из списка.'
        note 90 'The courier has left. Took him off the list, ran the playbook, no errors. The accountant still needs his files.' \
          'Курьер уволился. Убрал его из списка, запустил плейбук, ошибок нет. Его файлы ещё нужны бухгалтеру.'
        echo "$(date -d '6 days ago' +%F) 23:41:07 sshd: Accepted publickey for courier from 203.0.113.7" > /var/log/auth.log
        printf '%s\n' 'useradd -m -s /bin/bash exchange' 'nano /home/exchange/renew' 'nano /etc/cron.d/exchange' \
          'chown exchange: /etc/shop/offers.d/cashback.conf' shop-offers > /root/.bash_history

        cp cashback.conf /var/lib/lab-checks/cashback
        sha256sum /home/exchange/renew /etc/cron.d/exchange > /var/lib/lab-checks/renewal
        sha256sum /home/courier/routes.txt /home/packer/.profile > /var/lib/lab-checks/homes
        awk -F: '$3 < 1000 || $3 >= 60000 {print $1}' /etc/passwd > /var/lib/lab-checks/system
        END

  - id: history
    title: {en: Let half a year go by, ru: Проходит полгода}
    shell:
      node1: |
        sudo sh -e <<'END'
        cd /etc/shop/offers.d
        useradd -m -d /srv/design -s /bin/bash -c 'Draws the banner, for a week' designer
        uuidgen > /srv/design/banner.svg
        chown designer: /srv/design/banner.svg
        touch -d '70 days ago' /srv/design/banner.svg
        sha256sum /srv/design/banner.svg >> /var/lib/lab-checks/homes
        mv summer.conf summer.conf.off
        echo 'tea 25%' > tea.conf.bak
        touch -d '41 days ago' tea.conf.bak
        printf '%s\n' 'cd /etc/shop/offers.d' 'mv summer.conf summer.conf.off' \
          "useradd -m -d /srv/design -s /bin/bash -c 'Draws the banner, for a week' designer" \
          'cp tea.conf tea.conf.bak' 'nano tea.conf' exit >> /root/.bash_history
        END
      node2: |
        sudo sh -e <<'END'
        useradd -m -s /bin/bash intern
        mkdir /srv/campaigns
        echo 'black-friday 50%' > /srv/campaigns/black-friday.conf
        ln -s /srv/campaigns/black-friday.conf /etc/shop/offers.d/
        touch -h -d '35 days ago' /srv/campaigns/black-friday.conf /etc/shop/offers.d/black-friday.conf
        printf '%s\n' 'useradd -m -s /bin/bash intern' 'nano /srv/campaigns/black-friday.conf' \
          'ln -s /srv/campaigns/black-friday.conf /etc/shop/offers.d/' shop-offers exit >> /root/.bash_history
        END

  - id: apply
    title: {en: The playbook succeeds, ru: Плейбук выполняется без ошибок}
    play: {playbook: starter/site.yml}

  - id: kept
    title: {en: Nothing that is needed is lost, ru: Ничего нужного не пропало}
    points: 0
    probe:
      read:
        system: &system
          command: cut -d':' -f1 /etc/passwd | grep -vxFf - /var/lib/lab-checks/system | xargs | grep . || echo none
          label: {en: lost system accounts, ru: пропавшие системные записи}
          advice:
            en: These accounts are not people. See in getent passwd how their uids differ from those of people, at both ends of the range.
            ru: Это не люди. Посмотрите в getent passwd, чем их uid отличаются от uid людей, причём с обоих концов диапазона.
        bank: &bank
          command: shop-offers 2> /dev/null | grep -qxFf /var/lib/lab-checks/cashback && echo kept || echo gone
          label: {en: the bank's offer, ru: акция банка}
          advice:
            en: The bank's offer is in no list, and has to stay as it is. Find out on a practice node which file holds it.
            ru: Акции банка нет ни в одном списке, но она должна остаться как есть. Выясните на учебном узле, в каком она файле.
        renewal:
          command: &renewal sudo sha256sum --status -c /var/lib/lab-checks/renewal 2> /dev/null && sudo setpriv --reuid exchange test -x /home/exchange/renew -a -w /etc/shop/offers.d/cashback.conf 2> /dev/null && echo yes || echo no
          label: &renewed {en: the bank's offer can be renewed, ru: акция банка сможет обновиться}
          advice:
            en: Something that renews the bank's offer at night is gone or changed. Find out on a practice node what writes its file, and under which account.
            ru: Пропало или изменилось что-то, без чего акция банка ночью не обновится. Выясните на учебном узле, что записывает её файл и под какой учётной записью.
        homes: &homes
          command: sudo sha256sum --status -c /var/lib/lab-checks/homes 2> /dev/null && echo kept || echo gone
          label: {en: files in home folders, ru: файлы в домашних каталогах}
          advice:
            en: 'A home folder has to stay where it is. With remove: true, the module user deletes it along with the account.'
            ru: 'Домашний каталог должен остаться на месте. С remove: true модуль user удаляет его вместе с учётной записью.'
    expect:
      equals:
        all: &nothing-lost {system: none, bank: kept, renewal: 'yes', homes: kept}

  - id: people
    title: {en: Only the staff have accounts, ru: Учётные записи есть только у сотрудников}
    probe:
      read:
        people: &people
          command: awk -F':' '$3 >= 1000 && $3 < 60000 {print $1}' /etc/passwd | grep -vxE 'student|exchange' | sort | xargs | grep . || echo none
          label: {en: people with accounts, ru: люди с учётными записями}
    expect:
      equals:
        all: {people: cashier packer}
    advice:
      en: Those in shop_staff need accounts, and no other person may have one, not even a locked one. Press c, and compare the list with getent passwd on each node.
      ru: Учётные записи нужны тем, кто есть в shop_staff. У других людей их быть не должно, даже заблокированных. Нажмите c и сравните список с getent passwd на каждом узле.

  - id: offers
    title: {en: The shop gives only the offers that it should, ru: Действуют только нужные акции}
    probe:
      read:
        offers:
          command: shop-offers 2> /dev/null | grep -v '^cashback' | grep . | sort | paste -sd ' ' | grep . || echo none
          label: {en: offers beside the bank's, ru: 'акции, кроме банковской'}
          if_found:
            'black-friday 50% coffee 5% tea 10%':
              en: One old offer has stayed. See with ls -l how its file differs from the others, and whether your search finds that kind.
              ru: Одна старая акция осталась. Посмотрите через ls -l, чем её файл отличается от других и попадают ли такие в ваш поиск.
    expect:
      equals:
        all: {offers: coffee 5% tea 10%}
    advice:
      en: Beside the bank's, the shop has to give just the offers in shop_offers. Press c, and find out where shop-offers takes each of its lines from.
      ru: Кроме акции банка, должны действовать ровно те, что есть в shop_offers. Нажмите c и выясните, откуда shop-offers берёт каждую свою строку.

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    points: 0
    play: {playbook: starter/site.yml, snapshot: true}
    expect:
      claims: [idempotent, runs]

  - id: elsewhere
    title: {en: Give node1 the past of another server, ru: Даём node1 прошлое другого сервера}
    shell:
      node1: |
        sudo sh -e <<'END'
        number=$(shuf -i 100-999 -n 1)
        useradd -m "temp$number"
        useradd -m -d "/srv/photo$number" -s /bin/bash "photo$number"
        sha256sum "/home/temp$number/.profile" "/srv/photo$number/.profile" >> /var/lib/lab-checks/homes
        mkdir -p /etc/shop/offers.d /srv/campaigns
        echo 'spring 30%' > "/etc/shop/offers.d/spring$number.conf.old"
        echo 'jubilee 40%' > "/srv/campaigns/jubilee$number.conf"
        ln -s "/srv/campaigns/jubilee$number.conf" /etc/shop/offers.d/
        END

  - id: other
    title: {en: Run it there with other lists, ru: Запускаем на нём с другими списками}
    play:
      playbook: starter/site.yml
      args:
        - --limit
        - node1
        - -e
        - '{"shop_staff": ["baker", "cashier"], "shop_offers": [{"file": "cake.conf", "text": "cake 15%"}, {"file": "tea.conf", "text": "tea 10%"}]}'

  - id: followed
    title: {en: Another server is put right too, ru: На другом сервере тоже наведён порядок}
    points: 2
    probe:
      nodes: [node1]
      read:
        people: *people
        offers:
          command: shop-offers 2> /dev/null | grep -v '^cashback' | grep . | sort | paste -sd ' ' | grep . || echo none
          label: {en: offers beside the bank's, ru: 'акции, кроме банковской'}
    expect:
      equals:
        node1: {people: baker cashier, offers: cake 15% tea 10%}
    advice:
      en: The lab changed both lists, and gave the leftovers other names. Names may be typed into the playbook. It has to find out what the node has, and compare that with the lists.
      ru: Лаборатория изменила оба списка и оставила лишнее под другими именами. Возможно, имена вписаны прямо в плейбук. Он должен сам узнать, что есть на узле, и сравнить это со списками.

  - id: still
    title: {en: Nothing is lost there either, ru: Там тоже ничего не пропало}
    points: 0
    probe:
      nodes: [node1]
      read:
        system: *system
        bank: *bank
        renewal:
          command: *renewal
          label: *renewed
          advice:
            en: The lab replaced both lists, and something that renews the bank's offer is now gone or changed. It has to be kept whatever the lists say, so adding it to a list is not enough.
            ru: Лаборатория заменила оба списка, и пропало или изменилось что-то, без чего акция банка не обновится. Это нужно сохранять при любых списках, поэтому просто дописать его в список недостаточно.
        homes: *homes
    expect:
      equals:
        node1: *nothing-lost
