format: 1
order: 110
topic: {en: Writing a playbook, ru: Как писать плейбук}
title: {en: "Groups, patterns and ad-hoc commands", ru: "Группы, шаблоны хостов и разовые команды"}
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}

  - id: groups
    title: {en: See the inventory's groups, ru: Смотрим группы инвентаря}
    local: {run: ansible-inventory -i inventory.ini --graph}
    show: true
    expect:
      contains:
        run: {output: ["@shop:", "@canary:"]}
    explain:
      en: A group can hold groups, and a host can be in several.
      ru: В группу могут входить другие группы, а хост может состоять в нескольких.

  - id: ping
    title: {en: Ping one group, ru: Проверяем связь с одной группой}
    local: {run: ansible -i inventory.ini db -m ping}
    show: true
    expect:
      contains:
        run: {output: [node3 | SUCCESS, pong]}
    explain:
      en: This ping is a module, so it proves the login and Python as well as the network.
      ru: Этот ping — модуль, поэтому он проверяет не только сеть, но и вход по SSH, и Python.

  - id: pattern
    title: {en: Ask whom a pattern matches, ru: "Выясняем, кто подходит под шаблон"}
    local: {run: "ansible -i inventory.ini 'shop:!canary' --list-hosts"}
    show: true
    expect:
      contains:
        run: {output: [hosts (2), node1, node3]}
    explain:
      en: A colon joins groups, :& intersects them and :! leaves one out. List the hosts before you change any.
      ru: Двоеточие объединяет группы, :& пересекает, :! исключает. Прежде чем что-то менять, выведите список хостов.

  - id: change
    title: {en: Change the hosts that match, ru: Меняем подходящие хосты}
    local:
      run: &mkdir ansible -i inventory.ini 'web:&canary' -b -m file -a 'path=/srv/new state=directory'
    expect:
      contains:
        run: {output: node2 | CHANGED}
    explain:
      en: An ad-hoc command is one task with no playbook around it.
      ru: Разовая команда — это одна задача без плейбука.

  - id: state
    title: {en: See where it landed, ru: "Смотрим, где это сработало"}
    probe:
      read:
        folder:
          command: test -d /srv/new && echo present || echo absent
          label: {en: /srv/new, ru: /srv/new}
    expect:
      equals:
        all: {folder: absent}
        node2: {folder: present}
    explain:
      en: Only the node that is in both groups has it. That is drift now, and no file records it.
      ru: Каталог есть только на узле из обеих групп. Теперь это дрейф, и нигде он не записан.

  - id: again
    title: {en: Repeat the command, ru: Повторяем команду}
    local: {run: *mkdir}
    expect:
      contains:
        run: {output: node2 | SUCCESS}
    explain:
      en: A module is as idempotent here as in a playbook.
      ru: Модуль здесь так же идемпотентен, как в плейбуке.

  - id: command
    title: {en: Run a command that only reads, ru: "Выполняем команду, которая только читает"}
    local: {run: ansible -i inventory.ini db -a hostname}
    show: true
    expect:
      contains:
        run: {output: node3 | CHANGED}
    explain:
      en: With no -m the module is command, which cannot know what it did and so always says CHANGED.
      ru: Без -m работает модуль command. Он не знает, что сделала команда, и всегда пишет CHANGED.

  - id: typo
    title: {en: Mistype a group, ru: Ошибаемся в имени группы}
    local: {run: ansible -i inventory.ini wbe -m ping 2>&1}
    show: true
    expect:
      contains:
        run: {output: No hosts matched}
      equals:
        run: {exit: 0}
    explain:
      en: Nothing ran, and the exit code is success all the same. Read the warnings.
      ru: Ничего не выполнилось, а код выхода всё равно успешный. Читайте предупреждения.
