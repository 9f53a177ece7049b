format: 1
order: 440
topic: {en: Push and pull, ru: Push и pull}
title: {en: Push and pull with a real Salt master, ru: Push и pull с настоящим мастером Salt}
image: image
steps:
  - id: fresh
    title: {en: "Start three minions, and the master on node1", ru: Запускаем три миньона и мастер на node1}
    fresh: {nodes: 3, memory: {node1: 1280}}

  - id: publish
    title: {en: Give the master the playbook's tasks as a Salt state, ru: Передаём мастеру задачи плейбука в виде состояния Salt}
    local:
      run: ssh -F "$LAB_SSH_CONFIG" node1 tee /srv/salt/app.sls < app.sls
    show: true

  - id: waiting
    title: {en: The minions ask to be let in, ru: Миньоны просят их принять}
    probe:
      nodes: [node1]
      wait: 180
      read:
        keys:
          command: sudo ls /etc/salt/pki/master/minions_pre 2>/dev/null | xargs
          label: {en: keys not yet accepted, ru: непринятые ключи}
    expect:
      equals:
        node1: {keys: node1 node2 node3}
    explain:
      en: A minion is Salt's agent. It connects to the master by itself, so there is no inventory, and the master needs no SSH.
      ru: Миньон — это агент Salt. Он сам подключается к мастеру, поэтому не нужны ни инвентарь, ни SSH.
    advice: &log
      en: Read /var/log/salt-minion.log on a node, and /var/log/salt-master.log on node1.
      ru: Прочитайте /var/log/salt-minion.log на узле и /var/log/salt-master.log на node1.

  - id: accept
    title: {en: "Accept their keys, and wait for them to answer", ru: Принимаем их ключи и ждём ответа}
    shell:
      node1: sudo salt-key --accept-all --yes && until sudo salt --timeout 3 '*' test.ping; do sleep 1; done
    advice: *log

  - id: apply
    title: {en: Apply the state from the master, ru: Применяем состояние с мастера}
    shell: {node1: sudo salt '*' state.apply app}
    advice: &state
      en: Look for a mistake in app.sls.
      ru: Поищите ошибку в app.sls.

  - id: applied
    title: {en: Compare the nodes, ru: Сравниваем узлы}
    probe: {file: ../../probes.txt}
    expect: &described
      equals:
        all: {owner: appuser, workers: 2, port: 8080, timeout: 30}
        summary: {drifted: 0}
    explain:
      en: "That was push: we gave the order, and each minion applied the state to its own node."
      ru: "Это был push: мы отдали команду, и каждый миньон применил состояние к своему узлу."
    advice: *state

  - id: month
    title: {en: Make the lesson's drift, ru: Вносим дрейф из урока}
    shell:
      node2: sudo sed -i 's/^workers=.*/workers=4/' /opt/app/app.conf
      node3: sudo sed -i 's/^port=.*/port=8081/; s/^timeout=.*/timeout=60/' /opt/app/app.conf && sudo chown root /opt/app

  - id: test
    title: {en: Count what test=True would change, ru: "Считаем, что изменилось бы, по test=True"}
    shell:
      all: "sudo salt-call state.apply app test=True | awk '/Result: None/ {n++} END {print n+0}'"
    expect:
      equals:
        node1: {output: 0}
        node2: {output: 1}
        node3: {output: 2}
    explain:
      en: test=True is Salt's --check. These are the same counts as Ansible's changed in lab converge.
      ru: test=True в Salt — то же, что --check. Числа те же, что в changed у Ansible в lab converge.
    advice: *state

  - id: untouched
    title: {en: Look at the nodes, ru: Смотрим на узлы}
    probe: {file: ../../probes.txt}
    expect:
      equals:
        node2: {owner: appuser, workers: 4}
        node3: {owner: root, workers: 2}
    explain:
      en: The dry run changed nothing. Nor does a minion repair anything until it is given a schedule.
      ru: Пробный прогон ничего не изменил. И сам миньон ничего не чинит, пока ему не задали расписание.

  - id: schedule
    title: {en: Give the minions a schedule, ru: Задаём миньонам расписание}
    shell:
      node1: sudo salt '*' schedule.add repair function=state.apply job_args='[app]' seconds=15
    advice: *log

  - id: repaired
    title: {en: "Wait, and run nothing", ru: Ждём и ничего не запускаем}
    probe: {file: ../../probes.txt, wait: 120}
    expect: *described
    explain:
      en: "This is pull: each minion fetches the state on its own clock, and applies it."
      ru: "Это pull: каждый миньон по своим часам забирает состояние и применяет его."
    advice: *log

  - id: stop
    title: {en: Stop the schedule, ru: Останавливаем расписание}
    shell: {node1: sudo salt '*' schedule.delete repair}
