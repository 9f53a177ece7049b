format: 1
order: 420
topic: {en: Push and pull, ru: Push и pull}
title: {en: Push waits for a person; pull heals by itself, ru: "Push ждёт человека, pull чинит сам"}
image: image
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}
    explain:
      en: Earlier nodes are replaced, so the experiments work in any order.
      ru: Прежние узлы заменены, поэтому опыты можно проводить в любом порядке.

  - id: push
    title: {en: Push the description to the nodes, ru: Применяем описание с управляющей машины}
    play: {playbook: ../../site.yml}
    expect:
      equals:
        all: {ok: 3, changed: 3}
    explain:
      en: "This is push: our machine connects to the nodes, when we start it."
      ru: "Это push: наша машина подключается к узлам, когда мы её запустим."

  - id: edit
    title: {en: "Change one node by hand, and wait", ru: Правим один узел вручную и ждём}
    shell:
      node2: sudo sed -i 's/^workers=.*/workers=4/' /opt/app/app.conf && sleep 5
    explain:
      en: Nobody runs the playbook meanwhile.
      ru: Плейбук тем временем никто не запускает.

  - id: drifted
    title: {en: Look at the nodes, ru: Смотрим на узлы}
    probe: {file: ../../probes.txt}
    expect:
      equals:
        all: {workers: 2}
        node2: {workers: 4}
    explain:
      en: With push, drift stays until the next run, however long that takes.
      ru: При push дрейф живёт до следующего запуска, когда бы тот ни случился.

  - id: publish
    title: {en: Publish the description on a git server, ru: Публикуем описание на сервере git}
    play: {playbook: publish.yml}
    expect:
      equals:
        node1: {ok: 2, changed: 2}
        node2: {in_recap: no}
    explain:
      en: Each node has a timer that runs ansible-pull, and until now it had nothing to fetch. We do not touch the drifted node.
      ru: На каждом узле таймер запускает ansible-pull, и до сих пор ему нечего было забирать. Узел с дрейфом мы не трогаем.

  - id: healed
    title: {en: Wait for the next cycle, ru: Ждём следующего цикла}
    probe:
      wait: 180
      nodes: [node2]
      read:
        workers:
          command: sed -n 's/^workers=//p' /opt/app/app.conf
          label: {en: workers, ru: воркеров}
        recap:
          command: grep -o 'ok=3 ' /var/log/pull.log 2>/dev/null || echo none yet
          label: {en: own run of Ansible, ru: свой запуск Ansible}
    expect:
      equals:
        node2: {workers: 2, recap: ok=3}
    explain:
      en: The node repaired itself. It would not with --only-if-changed, since the repository has not changed, nor with the server down, unless --force is given.
      ru: Узел починил себя сам. Этого не случилось бы с --only-if-changed — репозиторий ведь не менялся — и при недоступном сервере, если не указан --force.
    advice:
      en: Read /var/log/pull.log on the node. The nodes must be able to find node1 by name.
      ru: Прочитайте /var/log/pull.log на узле. Узлы должны находить node1 по имени.

  - id: add
    title: {en: Add a blank node, ru: Добавляем чистый узел}
    fresh: {nodes: 4, keep: true}
    expect:
      equals:
        run: {nodes: 4}
    explain:
      en: It is in no playbook run of ours. Its image knows only where the repository is.
      ru: Мы не запускаем для него никакой плейбук. Его образ знает только, где репозиторий.

  - id: joined
    title: {en: Wait until it has set itself up, ru: "Ждём, пока он настроит себя сам"}
    probe: {file: ../../probes.txt, wait: 180}
    expect:
      equals:
        all: {owner: appuser, workers: 2, port: 8080, timeout: 30}
        summary: {checked: 4, same: 4, drifted: 0}
    explain:
      en: The price of pull is an agent on every node and a server that they all can reach. In return nobody needs a key to them all.
      ru: Цена pull — агент на каждом узле и доступный им всем сервер. Зато никому не нужен ключ от всех узлов.

  - id: stop
    title: {en: Stop the timers, ru: Останавливаем таймеры}
    shell: {all: sudo touch /etc/pull-stopped}
    explain:
      en: Or they would keep your machine's processor busy.
      ru: Иначе они продолжали бы занимать процессор вашей машины.
