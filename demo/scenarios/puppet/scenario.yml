format: 1
order: 430
topic: {en: Push and pull, ru: Push и pull}
title: {en: Pull with a real Puppet agent, ru: Pull с настоящим агентом Puppet}
image: image
steps:
  - id: fresh
    title: {en: "Start three agents, and the server on node1", ru: Запускаем три агента и сервер на node1}
    fresh: {nodes: 3, memory: {node1: 1536}}

  - id: publish
    title:
      en: The playbook's tasks (left) as a manifest for the server (right)
      ru: Задачи плейбука (слева) и манифест для сервера (справа)
    local: {script: publish.sh}
    show: true

  - id: enrolled
    title: {en: The agents enrol and converge, ru: Агенты регистрируются и настраивают узлы}
    probe: {file: ../../probes.txt, wait: 180}
    expect:
      equals:
        all: {owner: appuser, workers: 2, port: 8080, timeout: 30}
        summary: {drifted: 0}
    explain:
      en: Each node asked the server for its catalog, and applied it.
      ru: Каждый узел сам запросил у сервера свой каталог и применил его.
    advice: &log
      en: Read /var/log/puppet-agent.log on a node. An error in site.pp shows there.
      ru: Прочитайте /var/log/puppet-agent.log на узле. Там видны и ошибки в site.pp.

  - id: drift
    title: {en: "Pause the schedule, make the lesson's drift, and run --noop", ru: "Ставим расписание на паузу, вносим дрейф и запускаем --noop"}
    local: {script: drift.sh}

  - id: noop
    title: {en: "Read the owner, port, workers and timeout, and the reports", ru: "Читаем владельца, порт, воркеров, таймаут и отчёты агентов"}
    probe: {file: probes.txt}
    expect:
      equals:
        node2: {state: appuser 8080 4 30, noop: 1}
        node3: {state: root 8081 2 60, noop: 2}
    explain:
      en: --noop reports the drift, and leaves it there.
      ru: --noop сообщает о дрейфе и ничего не меняет.
    advice: *log

  - id: resume
    title: {en: Let the schedule go on, ru: Снимаем паузу}
    shell: {all: sudo puppet agent --enable}

  - id: repaired
    title: {en: Wait for the next scheduled run, ru: Ждём очередного запуска по расписанию}
    probe:
      file: probes.txt
      wait: 120
      read:
        lasted:
          command: sudo report lasted
          label: {en: "drift lasted, s", ru: "дрейф длился, с"}
          varies: true
    expect:
      equals:
        node2: {state: appuser 8080 2 30, changed: 1}
        node3: {state: appuser 8080 2 30, changed: 2}
    explain:
      en: Puppet counts changed resources, where Ansible counts tasks.
      ru: Puppet считает изменённые ресурсы, а Ansible — задачи.
    advice: *log

  - id: add
    title: {en: "Add a blank node, and edit no inventory", ru: "Добавляем чистый узел, не трогая инвентарь"}
    fresh: {nodes: 4, keep: true}

  - id: joined
    title: {en: Wait until it has set itself up, ru: "Ждём, пока он настроит себя сам"}
    probe: {file: probes.txt, wait: 120}
    expect:
      equals:
        node4: {state: appuser 8080 2 30}
    explain:
      en: Its image knows only the server's name.
      ru: Его образ знает только имя сервера.
    advice: *log

  - id: outage
    title: {en: "Stop the server, and change a node by hand", ru: Останавливаем сервер и правим узел вручную}
    local: {script: outage.sh}

  - id: cached
    title: {en: Wait for the next scheduled run, ru: Ждём очередного запуска по расписанию}
    probe: {file: probes.txt, wait: 120}
    expect:
      equals:
        node2: {state: appuser 8080 2 30, catalog: cache}
    explain:
      en: With no server, the agent keeps to the last catalog that it got.
      ru: Без сервера агент держится последнего полученного каталога.
    advice: *log
