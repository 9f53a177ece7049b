format: 1
order: 20
title: {en: 'Three changes, one command each', ru: 'Три изменения, по команде на каждое'}
exercise:
  task:
    en: |
      The command `ansible` makes one change on a group of nodes. The change is made by a module,
      which you choose with `-m` and give arguments with `-a`. A module looks first, and does
      nothing if all is as you asked. `-b` makes it run as root:

      ```sh
      ansible mail -b -m group -a "name=postmen state=present"
      ```

      Write three such commands in `commands.sh`, one to a line:

      1. The nodes of `web`, and no others, have the directory `/srv/shop`. Use the module `file`.
      2. The nodes of `db`, and no others, have the user `dbadmin`. Use `user`.
      3. On `all` nodes, the existing file `/etc/shop.conf` gains the line `currency=EUR` and keeps
         its other lines. Use `lineinfile`.

      No command uses the modules `shell` or `command`, and running them again changes nothing.

      The lab supplies the inventory. It has one more node in `web` than your `inventory.ini`.

      Read more: `lab exec ansible-doc file`, and likewise `user` and `lineinfile`.
    ru: |
      Команда `ansible` вносит одно изменение на группе узлов. Вносит его модуль: его выбирают
      ключом `-m`, а аргументы передают в `-a`. Модуль сначала смотрит на узел и ничего не делает,
      если всё уже так, как вы просили. С `-b` он работает от root:

      ```sh
      ansible mail -b -m group -a "name=postmen state=present"
      ```

      Напишите в `commands.sh` три такие команды, по одной в строке:

      1. На узлах `web`, и только на них, есть каталог `/srv/shop`. Возьмите модуль `file`.
      2. На узлах `db`, и только на них, есть пользователь `dbadmin`. Возьмите `user`.
      3. На всех узлах (`all`) в существующий файл `/etc/shop.conf` добавлена строка `currency=EUR`,
         а остальные его строки сохранены. Возьмите `lineinfile`.

      Модули `shell` и `command` не используются, а повторный запуск ничего не меняет.

      Инвентарь подставит лаборатория. В нём в `web` на один узел больше, чем в вашем
      `inventory.ini`.

      Подробнее: `lab exec ansible-doc file`, а также `user` и `lineinfile`.
  hints:
    - en: The first word after ansible is the group. All three changes need root, so each command needs -b.
      ru: Первое слово после ansible — группа. Для всех трёх изменений нужен root, поэтому в каждой команде нужен -b.
    - en: file takes path and state=directory, user takes name, and lineinfile takes path and line.
      ru: Модулю file нужны path и state=directory, модулю user — name, модулю lineinfile — path и line.
    - en: 'The first is: ansible web -b -m file -a "path=/srv/shop state=directory". In the third, write line=currency=EUR.'
      ru: 'Первая команда: ansible web -b -m file -a "path=/srv/shop state=directory". В третьей напишите line=currency=EUR.'
  wording:
    - en: Write one ansible command on each line.
      ru: Пишите по одной команде ansible в строке.
steps:
  - id: fresh
    title: {en: Start blank nodes, ru: Поднимаем чистые узлы}
    fresh: {nodes: 3}

  - id: prepare
    title: {en: Give each node a config, ru: Кладём на каждый узел конфигурацию}
    shell:
      all: |
        sudo sh -e <<'END'
        echo workers=2 > /etc/shop.conf
        END

  - id: apply
    title:
      en: The commands succeed, with no shell
      ru: Команды выполняются без ошибок и без shell
    play: {commands: starter/commands.sh, inventory: [inventory.ini, newcomer.ini]}
    timeout: 60
    expect:
      claims: [runs]
      modules:
        forbid: [shell, command]
    advice:
      en: 'Each line needs a group, -b, a module and its arguments. Use file, user and lineinfile: a shell command would repeat its change every time.'
      ru: 'В каждой строке нужны группа, -b, модуль и его аргументы. Берите file, user и lineinfile: команда оболочки повторяла бы изменение каждый раз.'

  - id: state
    title: {en: Each change is on the right nodes, ru: Каждое изменение на своих узлах}
    probe:
      read:
        directory:
          file: /srv/shop
          get: is_directory
          label: {en: directory /srv/shop, ru: каталог /srv/shop}
          advice:
            en: The directory belongs on the nodes of web, and only there. Name that group, and not all or a node.
            ru: Каталог нужен на узлах web, и только там. Укажите эту группу, а не all и не имя узла.
        user:
          user: dbadmin
          label: {en: user dbadmin, ru: пользователь dbadmin}
          advice:
            en: The user belongs on the nodes of db, and only there. Name that group, and not all.
            ru: Пользователь нужен на узлах db, и только там. Укажите эту группу, а не all.
        config:
          command: sudo sort /etc/shop.conf | xargs
          label: {en: /etc/shop.conf, ru: /etc/shop.conf}
          advice:
            en: Every node needs the line, and has to keep its old one. lineinfile does both.
            ru: Строка нужна на каждом узле, а прежняя должна остаться. lineinfile делает и то и другое.
    expect:
      equals:
        all: {directory: 'yes', user: 'no', config: currency=EUR workers=2}
        node2: {directory: 'no', user: 'yes'}

  - id: again
    title: {en: Running them again changes nothing, ru: Повторный запуск ничего не меняет}
    play: {commands: starter/commands.sh, inventory: [inventory.ini, newcomer.ini], snapshot: true}
    timeout: 60
    expect:
      claims: [idempotent, runs]
    advice:
      en: This task changes something in every run. Describe the state that you want, and the module will leave it alone once it is there.
      ru: Эта задача что-то меняет при каждом запуске. Опишите нужное состояние, и модуль не станет трогать то, что уже верно.
