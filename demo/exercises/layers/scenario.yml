format: 1
order: 40
title: {en: Put each value in its inventory layer, ru: Разложить значения по слоям инвентаря}
exercise:
  task:
    en: |
      One template, `node.conf.j2`, serves all nodes. Fill in `group_vars/` and `host_vars/` so that:

      1. Every node has `region: north`, and `workers: 2` and `role: spare` unless stated otherwise.
      2. Nodes of the group `web` have `role: web` and `workers: 4`.
      3. Nodes of the group `db` have `role: db`.
      4. `node2` alone has `workers: 8`.

      A node added later must get the right values from its group, with no file of its own. Grading uses
      your inventory and variables with the original playbook and template. To try it on your stand:
      `lab play site.yml -i inventory.ini`.
    ru: |
      Один шаблон `node.conf.j2` служит всем узлам. Заполните `group_vars/` и `host_vars/` так, чтобы:

      1. У каждого узла было `region: north`, а также `workers: 2` и `role: spare`, если не сказано иное.
      2. У узлов группы `web` — `role: web` и `workers: 4`.
      3. У узлов группы `db` — `role: db`.
      4. Только у `node2` — `workers: 8`.

      Узел, добавленный позже, должен получить верные значения от своей группы, без отдельного файла. При
      проверке берутся ваши инвентарь и переменные с исходными плейбуком и шаблоном. Попробовать на своём
      стенде: `lab play site.yml -i inventory.ini`.
  hints:
    - en: What is true of everyone, or is a default, goes in group_vars/all.yml.
      ru: То, что верно для всех или служит умолчанием, идёт в group_vars/all.yml.
    - en: A group's file overrides all, and a host's file overrides its groups. Write in each only what differs.
      ru: Файл группы сильнее all, а файл хоста сильнее групп. Пишите в каждом только то, что отличается.
    - en: lab exec ansible-inventory -i inventory.ini --host node2 prints the merged values.
      ru: Итоговые значения печатает lab exec ansible-inventory -i inventory.ini --host node2.
steps:
  - id: fresh
    title: {en: Start three blank nodes on a temporary stand, ru: Поднимаем три чистых узла на временном стенде}
    fresh: {nodes: 3}

  - id: apply
    title: {en: The template renders on every node, ru: Шаблон собирается на каждом узле}
    points: 0  # The starter meets it.
    play: {playbook: site.yml, inventory: [starter/inventory.ini]}
    expect:
      equals:
        all: {ok: 1, failed: 0}
    advice:
      en: Each node needs a value for region, role and workers.
      ru: Каждому узлу нужны значения region, role и workers.

  - id: state
    title: {en: Each node has its values, ru: У каждого узла свои значения}
    probe: &config
      read:
        region:
          command: sed -n 's/^region=//p' /etc/node.conf 2>/dev/null || echo absent
          label: {en: region, ru: region}
        role:
          command: sed -n 's/^role=//p' /etc/node.conf 2>/dev/null || echo absent
          label: {en: role, ru: role}
        workers:
          command: sed -n 's/^workers=//p' /etc/node.conf 2>/dev/null || echo absent
          label: {en: workers, ru: workers}
    expect:
      equals:
        all: {region: north, role: web}
        node1: {workers: 4}
        node2: {workers: 8}
        node3: {role: db, workers: 2}
    advice:
      en: Compare the marked lines with TASK.md.
      ru: Сверьте отмеченные строки с TASK.md.

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    points: 0  # The starter meets it.
    play: {playbook: site.yml, inventory: [starter/inventory.ini], snapshot: true}
    expect:
      claims: [idempotent, runs]
    advice:
      en: "The nodes' files are compared too, so changed_when: false does not help. Use a module that describes state."
      ru: "Сверяются и сами файлы на узлах, так что changed_when: false не поможет. Возьмите модуль, описывающий состояние."

  - id: grow
    title: {en: "Add a web node, a db node and one with no group", ru: "Добавляем узел web, узел db и узел без группы"}
    fresh: {nodes: 6, keep: true}

  - id: newcomers
    title: {en: The template renders on them too, ru: Шаблон собирается и на них}
    play: {playbook: site.yml, inventory: [starter/inventory.ini, newcomers.ini]}
    advice:
      en: A value that stands only in host_vars is missing on a new node.
      ru: Значения, записанного только в host_vars, на новом узле не будет.

  - id: inherited
    title: {en: New nodes get their values from the layers, ru: Новые узлы получают значения из слоёв}
    probe: *config
    expect:
      equals:
        node4: {region: north, role: web, workers: 4}
        node5: {region: north, role: db, workers: 2}
        node6: {region: north, role: spare, workers: 2}
    advice:
      en: Move each value up to the widest layer for which it is true.
      ru: Поднимите каждое значение в самый широкий слой, для которого оно верно.
