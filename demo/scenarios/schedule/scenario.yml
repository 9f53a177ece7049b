format: 1
order: 410
topic: {en: Push and pull, ru: Push и pull}
title: {en: A timer runs the playbook when nobody does, ru: Таймер запускает плейбук без человека}
image: image
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3, systemd: true}

  - id: control
    title:
      en: Make node1 the control node of the other two
      ru: Делаем node1 управляющим узлом для двух других
    play: {playbook: control.yml}

  - id: push
    title: {en: Run the playbook there once by hand, ru: Один раз запускаем на нём плейбук вручную}
    shell: {node1: sudo systemctl start push.service}

  - id: edit
    title: {en: "Change node2 by hand, and wait", ru: Правим node2 вручную и ждём}
    shell:
      node2: sudo sed -i 's/^workers=.*/workers=4/' /opt/app/app.conf && sleep 5

  - id: drifted
    title: {en: Look at the nodes, ru: Смотрим на узлы}
    probe:
      nodes: [node2, node3]
      read: &workers
        workers:
          command: sed -n 's/^workers=//p' /opt/app/app.conf
          label: {en: workers, ru: воркеров}
    expect:
      equals:
        node2: {workers: 4}
        node3: {workers: 2}
    explain:
      en: Between two runs, nothing of Ansible is running on a node, so nothing notices the drift.
      ru: Между запусками на узле не работает ничего от Ansible, поэтому заметить дрейф некому.
    advice: &log
      en: "Read the control node's log: lab ssh node1 sudo journalctl -u push"
      ru: "Прочитайте журнал управляющего узла: lab ssh node1 sudo journalctl -u push"

  - id: timer
    title: {en: Start the timer on the control node, ru: Включаем таймер на управляющем узле}
    shell: {node1: sudo systemctl start push.timer}

  - id: healed
    title: {en: "Wait, and run nothing", ru: Ждём и ничего не запускаем}
    probe: {nodes: [node2, node3], read: *workers, wait: 90}
    expect:
      equals:
        all: {workers: 2}
    explain:
      en: This is still push, with a timer in place of a person. Drift now lasts until the next run at most.
      ru: Это по-прежнему push, только вместо человека таймер. Теперь дрейф живёт не дольше, чем до следующего запуска.
    advice: *log

  - id: log
    title: {en: Read what each run changed on node2, ru: "Читаем, что каждый запуск изменил на node2"}
    probe:
      nodes: [node1]
      wait: 90
      read:
        changed:
          command: sudo journalctl -u push -o cat | sed -n 's/^node2 .*changed=\([0-9]*\).*/\1/p' | head -3 | xargs
          label: {en: "changed, in three runs", ru: changed в трёх запусках}
    expect:
      equals:
        node1: {changed: 3 1 0}
    explain:
      en: Our run set the node up, the timer's first run repaired it, and its second found nothing to do. Only an idempotent playbook is safe on a timer. The price is a machine that holds a key to every node.
      ru: Наш запуск настроил узел, первый запуск по таймеру починил его, а второму делать было нечего. На таймер можно ставить только идемпотентный плейбук. Цена — машина с ключом от всех узлов.
    advice: *log

  - id: stop
    title: {en: Stop the timer, ru: Останавливаем таймер}
    shell: {node1: sudo systemctl stop push.timer}
