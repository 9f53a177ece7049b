format: 1
order: 150
topic: {en: Writing a playbook, ru: Как писать плейбук}
title: {en: Which value a node really gets, ru: Какое значение узел получает на самом деле}
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}
    explain:
      en: Earlier nodes are replaced, so the experiments work in any order.
      ru: Прежние узлы заменены, поэтому опыты можно проводить в любом порядке.

  - id: layers
    title: {en: Ask the inventory for the number of workers, ru: Спрашиваем у инвентаря число воркеров}
    local:
      run: for n in node1 node2 node3; do echo $n $(ansible-inventory -i inventory.ini --host $n --yaml | grep ^workers); done
    expect:
      equals:
        run:
          output: |
            node1 workers: 8
            node2 workers: 4
            node3 workers: 1
    explain:
      en: "The more specific layer wins: host_vars over a group, and a group over all."
      ru: "Побеждает более частный слой: host_vars сильнее группы, группа сильнее all."

  - id: two-groups
    title: {en: Ask about the node that is in two groups, ru: Спрашиваем про узел из двух групп}
    local:
      run: ansible-inventory -i inventory.ini --host node2 --yaml | grep -E '^(role|ansible_group_priority)'
    expect:
      equals:
        run:
          output: |
            ansible_group_priority: 10
            role: web
    explain:
      en: Groups of one level merge alphabetically, so web beats db. The priority from group_vars/db.yml is printed, and ignored.
      ru: Группы одного уровня сливаются по алфавиту, поэтому web сильнее db. Приоритет из group_vars/db.yml печатается, но не действует.

  - id: apply
    title: {en: Write the values to the nodes, ru: Записываем значения на узлы}
    play: {playbook: site.yml, inventory: [inventory.ini]}
    expect:
      equals:
        all: {ok: 1, changed: 1}
    explain:
      en: One task, and a different file on each node.
      ru: Задача одна, а файл на каждом узле свой.

  - id: values
    title: {en: Read them back, ru: Читаем их обратно}
    probe:
      read:
        workers:
          command: sed -n 's/^workers=//p' /etc/values
          label: {en: workers, ru: воркеров}
        role:
          command: sed -n 's/^role=//p' /etc/values
          label: {en: role, ru: роль}
        packages:
          command: sed -n 's/^packages=//p' /etc/values
          label: {en: one list, ru: один список}
        joined:
          command: sed -n 's/^joined=//p' /etc/values
          label: {en: two lists, ru: два списка}
        yaml:
          command: sed -n 's/^yaml=//p' /etc/values
          label: {en: no in YAML, ru: no в YAML}
        ini:
          command: sed -n 's/^ini=//p' /etc/values
          label: {en: no in INI, ru: no в INI}
    expect:
      equals:
        node1: {workers: 8, role: web, packages: nginx, joined: nginx, yaml: "False", ini: "no"}
        node2: {workers: 4, role: web, packages: nginx, joined: nginx+psql, yaml: "False", ini: "no"}
        node3: {workers: 1, role: db, packages: psql, joined: psql, yaml: "False", ini: "no"}
    explain:
      en: The winner's list replaces the other; to keep both, give them different names and join them. And quote no in YAML, or it becomes a boolean.
      ru: Список победителя заменяет другой; чтобы сохранить оба, назовите их по-разному и объедините. А no в YAML берите в кавычки, иначе получится логическое значение.

  - id: priority
    title: {en: Set the priority in the inventory itself, ru: Задаём приоритет в самом инвентаре}
    play: {playbook: site.yml, inventory: [inventory.ini, priority.ini]}
    expect:
      equals:
        all: {ok: 1, changed: 0}
        node2: {changed: 1}
    explain:
      en: Only the node that is in both groups is affected.
      ru: Это касается только узла, входящего в обе группы.

  - id: winner
    title: {en: See which group wins now, ru: "Смотрим, какая группа побеждает теперь"}
    probe:
      read:
        role:
          command: sed -n 's/^role=//p' /etc/values
          label: {en: role, ru: роль}
        packages:
          command: sed -n 's/^packages=//p' /etc/values
          label: {en: one list, ru: один список}
    expect:
      equals:
        all: {role: db, packages: psql}
        node1: {role: web, packages: nginx}
    explain:
      en: Priority picks the winner. It still does not merge the two.
      ru: Приоритет выбирает победителя. Слияния по-прежнему нет.
