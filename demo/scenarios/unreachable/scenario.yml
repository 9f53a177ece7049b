format: 1
order: 320
topic: {en: When something goes wrong, ru: Когда что-то пошло не так}
title: {en: A node that is down keeps its drift, ru: Выключенный узел сохраняет свой дрейф}
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}

  - id: script
    title: {en: Set the nodes up with the script, ru: Настраиваем узлы скриптом}
    local: {script: ../../setup-by-hand.sh}

  - id: edit
    title: {en: Make the same edit on two nodes, ru: Вносим одну и ту же правку на двух узлах}
    shell:
      node2: &edit sudo sed -i 's/^workers=.*/workers=4/' /opt/app/app.conf
      node3: *edit

  - id: down
    title: {en: Switch node3 off, ru: Выключаем node3}
    fresh: {nodes: 3, keep: true, down: [node3]}

  - id: apply
    title: {en: Apply the playbook, ru: Применяем плейбук}
    play: {playbook: ../../site.yml}
    expect:
      equals:
        node1: {ok: 3, changed: 0}
        node2: {ok: 3, changed: 1}
        node3: {ok: 0, changed: 0, unreachable: 1}
        run: {exit: 4}
    explain:
      en: Both node1 and node3 have changed=0, but only node1 was checked. Read ok and unreachable too.
      ru: changed=0 и у node1, и у node3, но проверен только node1. Смотрите ещё на ok и unreachable.
    advice: &playbook
      en: Look at demo/site.yml. These counters need its three tasks, and the same values as in the script.
      ru: Посмотрите demo/site.yml. Для этих счётчиков нужны три его задачи и те же значения, что в скрипте.

  - id: up
    title: {en: Switch node3 on again, ru: Снова включаем node3}
    fresh: {nodes: 3, keep: true}

  - id: missed
    title: {en: Compare the nodes, ru: Сравниваем узлы}
    probe: &probes {file: ../../probes.txt}
    expect:
      equals:
        all: {workers: 2}
        node3: {workers: 4}
    explain:
      en: Ansible keeps no queue for a node that it missed. The node is back in service with its drift.
      ru: Ansible не запоминает, до какого узла не дошёл. Узел вернулся в работу вместе со своим дрейфом.
    advice: *playbook

  - id: again
    title: {en: Apply the playbook to that node alone, ru: Применяем плейбук только к этому узлу}
    play: {playbook: ../../site.yml, args: [--limit, node3]}
    expect:
      equals:
        node3: {ok: 3, changed: 1}
    explain:
      en: Somebody has to notice the exit code, and run the playbook again.
      ru: Кто-то должен заметить код выхода и запустить плейбук ещё раз.
    advice: *playbook

  - id: after
    title: {en: Compare the nodes again, ru: Сравниваем узлы ещё раз}
    probe: *probes
    expect:
      equals:
        all: {owner: appuser, workers: 2, port: 8080, timeout: 30}
        summary: {checked: 4, same: 4, drifted: 0}
    explain:
      en: Only now do all the nodes match the playbook.
      ru: Только теперь все узлы соответствуют плейбуку.
    advice: *playbook
