format: 1
order: 225
title: {en: Group the servers by their data, ru: Собрать группы по данным о серверах}
exercise:
  task:
    en: |
      The hosting provider exports the shop's servers to `servers.yml`, with their `service`,
      `stage` and `disk_gb`. Servers come and go, so write rules for the groups in `groups.yml`:

      1. Each server is in one group `service_NAME`, after its `service`: `service_web`,
         `service_db`, and likewise for any service that appears later.
      2. A server that has no `service` is in `service_unknown`.
      3. The group `backup` holds just the servers whose `stage` is `prod` and whose `disk_gb` is at
         least 100.
      4. A file in `group_vars` gives that group alone the variable `backup_hour: 3`.

      The lab uses its own `servers.yml`, and then a newer export, with other data and a new server.
      It has Ansible write each node's groups onto that node, and reads them there.

      ## Groups from data

      An inventory can come from a plugin. `constructed` takes the hosts of the sources before it,
      and groups them by their variables. Plugins that ask a cloud for its servers take the same two
      keys. `keyed_groups` makes a group for each value, here `city_paris`, `city_oslo` and so on.
      `groups` fills one group by a condition:

      ```yaml
      plugin: ansible.builtin.constructed
      strict: true
      keyed_groups:
        - key: city | lower
          prefix: city
      groups:
        old_mail: year < 2020 and purpose == 'mail'
      ```

      A `key` and a condition are expressions without `{{ }}`, as in `when`, and may use filters. If
      one fails for a host, as with an undefined variable, that host is silently left out of the
      group. `strict: true` makes it an error instead.

      With `c`, see the groups that your rules make. The order of the sources matters:

      ```sh
      ansible-inventory -i servers.yml -i groups.yml --graph
      ansible -i servers.yml -i groups.yml backup -m debug -a var=backup_hour
      ```

      Read more: `ansible-doc -t inventory constructed`
    ru: |
      Хостинг выгружает список серверов магазина в `servers.yml`, с их `service`, `stage` и
      `disk_gb`. Серверы появляются и исчезают, поэтому опишите группы правилами в `groups.yml`:

      1. Каждый сервер входит в одну группу `service_ИМЯ` по своему `service`: `service_web`,
         `service_db` и так же для любой службы, которая появится позже.
      2. Сервер, у которого нет `service`, входит в `service_unknown`.
      3. В группу `backup` входят ровно те серверы, у которых `stage` равен `prod`, а `disk_gb` не
         меньше 100.
      4. Файл в `group_vars` задаёт одной этой группе переменную `backup_hour: 3`.

      Лаборатория возьмёт свой `servers.yml`, а затем новую выгрузку, с другими данными и ещё одним
      сервером. Ansible запишет на каждый узел его группы, а лаборатория прочитает их там.

      ## Группы по данным

      Инвентарь может строить плагин. `constructed` берёт хосты из источников, указанных перед ним,
      и раскладывает по группам, глядя на их переменные. Плагины, которые запрашивают серверы у
      облака, понимают те же два ключа. `keyed_groups` создаёт по группе на каждое значение: здесь
      это `city_paris`, `city_oslo` и так далее. `groups` наполняет одну группу по условию:

      ```yaml
      plugin: ansible.builtin.constructed
      strict: true
      keyed_groups:
        - key: city | lower
          prefix: city
      groups:
        old_mail: year < 2020 and purpose == 'mail'
      ```

      И `key`, и условие — это выражения без `{{ }}`, как в `when`, и в них можно применять фильтры.
      Если для какого-то хоста выражение не вычисляется, например из-за неопределённой переменной,
      он молча не попадает в группу. Со `strict: true` это будет ошибкой.

      Нажмите `c` и посмотрите, какие группы получаются по вашим правилам. Порядок источников важен:

      ```sh
      ansible-inventory -i servers.yml -i groups.yml --graph
      ansible -i servers.yml -i groups.yml backup -m debug -a var=backup_hour
      ```

      Подробнее: `ansible-doc -t inventory constructed`
  why:
    en: >-
      The rules name no server and no service, so a new server is in its groups as soon as it is in
      the export. A typed list would go on working with no error, and that server would simply have
      no backups. `default` gathers the servers that nobody has labelled in a group where they can
      be seen. With `strict`, a mistyped variable stops the run, where it would otherwise leave a
      group empty.
    ru: >-
      В правилах не названы ни серверы, ни службы, поэтому новый сервер попадает в свои группы, как
      только появится в выгрузке. Список, набранный вручную, работал бы дальше без единой ошибки, а
      сервер просто остался бы без резервных копий. `default` собирает серверы без метки в группу,
      где их видно. Со `strict` опечатка в имени переменной останавливает запуск, а не оставляет
      группу пустой.
  hints:
    - en: groups.yml needs one entry under keyed_groups, for the services, and one under groups, for backup. Neither names a node.
      ru: В groups.yml нужна одна запись под keyed_groups, для служб, и одна под groups, для backup. Узлы в них не называются.
    - en: The filter default gives a value to a variable that is undefined. A group made by a rule reads group_vars/NAME.yml as any other does.
      ru: Фильтр default подставляет значение вместо неопределённой переменной. Группа, созданная правилом, читает group_vars/ИМЯ.yml, как и любая другая.
    - en: 'Use key: service | default(''unknown'') with prefix: service, and the condition stage == ''prod'' and disk_gb >= 100. The variable goes into group_vars/backup.yml.'
      ru: 'Напишите key: service | default(''unknown'') и prefix: service, а в условии — stage == ''prod'' and disk_gb >= 100. Переменную положите в group_vars/backup.yml.'
  wording:
    - en: Write your rules below, with no indent, as this line has none.
      ru: Напишите правила ниже, без отступа, как у этой строки.
    - en: The provider writes this file, so an edit here is lost at the next export.
      ru: Этот файл пишет хостинг, поэтому правки в нём пропадут при следующей выгрузке.
steps:
  - id: fresh
    title: {en: Start blank nodes, ru: Поднимаем чистые узлы}
    fresh: {nodes: 3}

  - id: apply
    title: {en: Ansible reads the inventory, ru: Ansible читает инвентарь}
    points: 0
    play: {playbook: mark.yml, inventory: [servers.yml, starter/groups.yml]}
    expect:
      claims: [runs]

  - id: services
    title: {en: Each server is in its service's group, ru: Каждый сервер в группе своей службы}
    probe: &service
      read:
        service:
          # With no group of the wanted kind, the others may show what went wrong with its name.
          command: (grep -s ^service_ /etc/shop-groups || grep -svx -e ungrouped -e backup /etc/shop-groups) | xargs | grep . || echo none
          label: {en: group, ru: группа}
          if_found:
            '_*':
              en: 'The group''s name is the prefix, an underscore and the value. Check that the entry has prefix: service.'
              ru: 'Имя группы складывается из префикса, подчёркивания и значения. Проверьте, что в записи есть prefix: service.'
    expect:
      equals:
        node1: {service: service_web}
        node2: {service: service_db}
    advice:
      en: 'An entry of keyed_groups makes these groups, from the variable in its key and the word in its prefix. strict: true shows the error if the key fails.'
      ru: 'Эти группы создаёт запись в keyed_groups: из переменной в key и слова в prefix. Если key не вычисляется, ошибку покажет strict: true.'

  - id: unknown
    title: {en: A server with no service is in service_unknown, ru: Сервер без service входит в service_unknown}
    probe: *service
    expect:
      equals:
        node3: {service: service_unknown}
    advice:
      en: node3 has no variable service. The filter default can give the key a value there. The option default_value cannot, as it is for a value that is empty.
      ru: У node3 нет переменной service. Подставить значение в key поможет фильтр default. Параметр default_value не поможет, он нужен для пустых значений.

  - id: backup
    title: {en: backup holds the prod servers with large disks, ru: В backup входят серверы prod с большими дисками}
    probe: &backup
      read:
        backup:
          command: grep -sqx backup /etc/shop-groups && echo yes || echo no
          label: {en: in backup, ru: входит в backup}
    expect:
      equals:
        all: {backup: 'no'}
        node2: {backup: 'yes'}
    advice:
      en: 'The condition for backup, under groups, has to ask for both the stage and the disk. A word such as ''prod'' needs quotes in it. strict: true shows the error if it fails.'
      ru: 'Условие для backup под groups должно требовать сразу и stage, и размер диска. Слово вроде ''prod'' в нём берут в кавычки. Если условие не вычисляется, ошибку покажет strict: true.'

  - id: hour
    title: {en: Only that group has backup_hour, ru: backup_hour есть только у этой группы}
    probe: &hour
      read:
        hour:
          command: grep -s . /etc/shop-backup-hour || echo none
          label: {en: backup_hour, ru: backup_hour}
    expect:
      equals:
        all: {hour: none}
        node2: {hour: 3}
    advice: &where
      en: 'backup_hour: 3 belongs in group_vars/backup.yml, beside groups.yml, and in no file of another group or of a host.'
      ru: 'Строка backup_hour: 3 должна быть в group_vars/backup.yml, рядом с groups.yml, а не в файле другой группы или хоста.'

  - id: grow
    title: {en: Add a server, ru: Добавляем сервер}
    fresh: {nodes: 4, keep: true}

  - id: export
    title: {en: Run with the newer export, ru: Запускаем с новой выгрузкой}
    play: {playbook: mark.yml, inventory: [newer-servers.yml, starter/groups.yml]}

  - id: newcomer
    title: {en: The services' groups follow the newer export, ru: Группы служб соответствуют новой выгрузке}
    probe: *service
    expect:
      equals:
        node1: {service: service_web}
        node2: {service: service_unknown}
        node3: {service: service_db}
        node4: {service: service_cache}
    advice:
      en: In the newer export, node2 has no service, node3 has db, and the new node4 has cache. A rule that names nodes or services cannot follow that. Let keyed_groups take the name from the variable.
      ru: В новой выгрузке у node2 нет service, у node3 это db, а у нового node4 — cache. Правило, в котором названы узлы или службы, за этим не уследит. Пусть keyed_groups берёт имя из переменной.

  - id: moved
    title: {en: backup follows the newer export, ru: Группа backup соответствует новой выгрузке}
    probe: *backup
    expect:
      equals:
        all: {backup: 'no'}
        node1: {backup: 'yes'}
        node4: {backup: 'yes'}
    advice:
      en: In the newer export, node1, node2 and node4 are in prod, with disks of exactly 100, of 99 and of 1000. node3 is in demo, with 500. Check that the condition reads just stage and disk_gb, and that 100 is enough for it.
      ru: В новой выгрузке node1, node2 и node4 относятся к prod, а их диски — ровно 100, 99 и 1000. У node3 stage равен demo, а диск — 500. Проверьте, что условие смотрит только на stage и disk_gb и что 100 ему достаточно.

  - id: inherited
    title: {en: backup_hour follows the group, ru: 'backup_hour достаётся тем, кто в группе'}
    probe: *hour
    expect:
      equals:
        all: {hour: none}
        node1: {hour: 3}
        node4: {hour: 3}
    advice: *where
