format: 1
order: 280
title: {en: Some customers still pay the old price, ru: Часть покупателей платит по-старому}
exercise:
  task:
    en: |
      Today the delivery fee was cut from 300 to 250. Your colleague rolled that out with
      `site.yml`, and went home. Now support writes: "About every third customer is still charged
      300." You run the playbook again. It is all green, and the complaints go on.

      Find out what has happened, and change the playbook so that after any successful run the shop
      on every node answers, on port 8080, with the settings from `group_vars/web.yml`. The same
      trouble may come to any node and any setting, and the lab will bring it about again.

      What must not be lost:

      - The customers' baskets. A restart empties them, so a shop that already has the right
        settings is not restarted. Where all is well, a run changes nothing.
      - The self-test. If it fails on a node, the run still fails.

      ## Looking around

      Press `c`. The practice nodes are as your colleague left them, with their notes, logs and
      shell history. `lab audit` runs the commands from a file on every node, and shows where the
      answers differ:

      ```sh
      lab audit --probes probes.txt
      ssh node1
      ```

      Grading uses its own copies of the nodes, so what you mend by hand does not count.
      `lab exercise try` brings the practice nodes back to where they began.
    ru: |
      Сегодня доставка подешевела с 300 до 250. Коллега выкатил новую цену через `site.yml` и ушёл
      домой. Теперь пишет поддержка: «Примерно с каждого третьего покупателя по-прежнему берут 300».
      Вы запускаете плейбук ещё раз. Всё зелёное, а жалобы продолжаются.

      Выясните, что произошло, и измените плейбук так, чтобы после любого успешного запуска магазин
      на каждом узле отвечал на порту 8080 настройками из `group_vars/web.yml`. Та же беда может
      случиться с любым узлом и любой настройкой, и лаборатория устроит её ещё раз.

      Что нельзя потерять:

      - Корзины покупателей. Перезапуск их очищает, поэтому магазин, у которого настройки уже
        верные, перезапускать нельзя. Если всё в порядке, запуск ничего не меняет.
      - Самопроверку. Если на узле она не прошла, запуск по-прежнему завершается ошибкой.

      ## Как осмотреться

      Нажмите `c`. На учебных узлах всё так, как оставил коллега: заметки, журналы, история команд.
      `lab audit` выполняет команды из файла на каждом узле и показывает, где ответы расходятся:

      ```sh
      lab audit --probes probes.txt
      ssh node1
      ```

      Проверка идёт на отдельных копиях узлов, поэтому починка вручную не засчитывается.
      `lab exercise try` возвращает учебные узлы в исходное состояние.
  why:
    en: >-
      A handler is remembered only until its run ends. The node that failed had its new config and
      never got its restart, and every later run found the file in order. `force_handlers` would
      have saved that one run, but it mends nothing afterwards, and cannot help a node whose
      connection has dropped. So the playbook asks the service itself. What a node is doing now can
      always be found out again, whatever became of the earlier runs.
    ru: >-
      О вызванном обработчике Ansible помнит только до конца запуска. Упавший узел получил новую
      конфигурацию, а до перезапуска не дошёл, и все следующие запуски видели, что файл в порядке.
      `force_handlers` спас бы тот запуск, но задним числом он ничего не чинит и не поможет узлу, с
      которым оборвалась связь. Поэтому плейбук спрашивает саму службу. Что узел делает сейчас,
      можно узнать всегда, чем бы ни кончились прежние запуски.
  hints:
    - en: Find the node that answers differently. Is its config different too? Then read NOTES.txt and /var/log/shop.log there, and compare the log with another node's.
      ru: Найдите узел, который отвечает не так, как остальные. Отличается ли его конфигурация? Затем прочитайте на нём NOTES.txt и /var/log/shop.log и сравните журнал с журналом соседа.
    - en: The shop reads its config only at its start. A run failed after the file was written and before the handler, and now nothing notifies that handler. The playbook has to notice by itself that a running shop lags behind its file.
      ru: Магазин читает конфигурацию только при старте. Запуск упал после записи файла, но до обработчика, и теперь этот обработчик никто не вызывает. Плейбук должен сам замечать, что работающий магазин отстал от своего файла.
    - en: 'Under post_tasks, fetch the page with uri, return_content: true and register. Give that task notify, and a changed_when that compares the content with the config. lookup(''template'', ''roles/shop/templates/shop.conf.j2'') gives the config''s text.'
      ru: 'В post_tasks запросите страницу: uri с return_content: true и register. Дайте этой задаче notify и changed_when, который сравнивает content с конфигурацией. Её текст вернёт lookup(''template'', ''roles/shop/templates/shop.conf.j2'').'
  wording:
    - {en: The shop runs with the agreed settings, ru: Магазин работает с нужными настройками}
    - {en: The config is written, ru: Конфигурация записана}
    - {en: The server passes its self-test, ru: Сервер проходит самопроверку}
    - {en: Restart shop, ru: Перезапустить shop}
    - en: The shop answers with the settings that it was given
      ru: Магазин отвечает теми настройками, которые ему задали
    - en: These run after the role's handlers, so a shop that has just been restarted is left alone.
      ru: Эти задачи идут после обработчиков роли, поэтому второй раз подряд магазин не перезапустится.
    - en: Each line is a command that lab audit runs on every node. Add your own.
      ru: Каждая строка — команда, которую lab audit выполнит на всех узлах. Добавляйте свои.
steps:
  - id: fresh
    title: {en: Start three nodes, ru: Поднимаем три узла}
    fresh: {nodes: 3}

  - id: prepare
    title: {en: Leave them as your colleague did, ru: 'Приводим их в тот вид, в каком их оставил коллега'}
    play: {playbook: history.yml}

  - id: before
    title: {en: Note the shop's processes, ru: Запоминаем процессы магазина}
    probe: &process
      read:
        pid:
          command: pgrep -of '[/]usr/local/bin/shop$' || echo absent
          label: {en: shop process, ru: процесс магазина}
          varies: true

  - id: apply
    title: {en: The playbook succeeds, ru: Плейбук выполняется без ошибок}
    points: 0
    play: {playbook: starter/site.yml}
    expect:
      claims: [runs]

  - id: served
    title: {en: Every node charges the new fee, ru: Все узлы берут за доставку новую цену}
    points: 2
    probe: &page
      read:
        page:
          command: curl -sm 3 --noproxy '*' 127.0.0.1:8080 | grep -E '^(delivery_fee|discount)=' | sort | xargs | grep . || echo no answer
          label: {en: page, ru: страница}
          if_found:
            'no answer':
              en: The shop is not running, or its config has lost its settings. Run the playbook on the practice nodes, and look at both.
              ru: Магазин не работает, или из его конфигурации пропали настройки. Запустите плейбук на учебных узлах и проверьте то и другое.
    expect:
      equals:
        all: {page: delivery_fee=250 discount=0}
    advice:
      en: The complaint still stands. Press c, and find out what is different about this node. The playbook has to mend it as it is now, with its past.
      ru: Жалоба остаётся в силе. Нажмите c и выясните, чем этот узел отличается от остальных. Плейбук должен починить его таким, какой он сейчас, со всем его прошлым.

  - id: calm
    title: {en: The other customers keep their baskets, ru: У остальных покупателей корзины целы}
    points: 0
    probe: *process
    expect:
      same_as:
        step: before
        values: [node1.pid, node3.pid]
        means: {en: RESTARTED, ru: ПЕРЕЗАПУЩЕН}
    advice:
      en: This shop had the right settings already. A restart may run with no condition, or with one that is always true. Any change to the config's file, even a comment, also notifies the handler.
      ru: У этого магазина настройки и так были верными. Возможно, перезапуск идёт без условия или условие всегда истинно. Обработчик срабатывает и при любом изменении файла конфигурации, даже комментария.

  # node1 is left as by a run that lost its connection, which force_handlers cannot make up for.
  - id: trouble
    title: {en: Bring trouble to other nodes, ru: Устраиваем неприятности на других узлах}
    shell:
      node1: sudo sed -i 's/^discount=.*/discount=15/' /etc/shop.conf || true
      node3: sudo mv /var/lib/shop/orders.csv /var/lib/shop/orders.away || true

  - id: refused
    title: {en: A failed self-test still fails the run, ru: Неудачная самопроверка по-прежнему завершает запуск ошибкой}
    points: 0
    play: &sale {playbook: starter/site.yml, args: [-e, '{"shop_discount": 15}']}
    expect:
      equals:
        run: {exit: 2}
    advice:
      en: The lab made shop-selftest fail on node3. Its task may be gone, or its failure may be hidden by ignore_errors, failed_when or a rescue.
      ru: Лаборатория сделала так, что shop-selftest на node3 не проходит. Возможно, этой задачи больше нет или её ошибку скрывает ignore_errors, failed_when либо rescue.

  - id: mend
    title: {en: Let the self-test pass again, ru: Устраняем причину ошибки в самопроверке}
    shell:
      node3: sudo mv /var/lib/shop/orders.away /var/lib/shop/orders.csv || true

  - id: next
    title: {en: The next run succeeds, ru: Следующий запуск проходит без ошибок}
    points: 0
    play: *sale
    expect:
      claims: [runs]

  - id: recovered
    title: {en: The complaint does not come back with a new discount, ru: С новой скидкой жалоба не повторяется}
    points: 2
    probe: *page
    expect:
      equals:
        all: {page: delivery_fee=250 discount=15}
    advice:
      en: The lab set shop_discount to 15, and today's trouble came to node1 and node3. Your repair may know only one node or one setting, or may work only in the run that goes wrong.
      ru: Лаборатория задала shop_discount равной 15, и сегодняшняя беда случилась с node1 и node3. Возможно, ваша починка знает только один узел или одну настройку либо действует лишь в том запуске, где что-то пошло не так.

  - id: again
    title: {en: 'Where all is well, a run changes nothing', ru: 'Когда всё в порядке, запуск ничего не меняет'}
    points: 0
    play: {playbook: starter/site.yml, args: [-e, '{"shop_discount": 15}'], snapshot: true}
    expect:
      claims: [idempotent, runs]

  - id: spoil
    title: {en: Make the self-test fail on node2, ru: 'Делаем так, что самопроверка на node2 не проходит'}
    shell:
      node2: sudo mv /var/lib/shop/orders.csv /var/lib/shop/orders.away || true

  - id: tested
    title: {en: The self-test also runs when nothing changes, ru: Самопроверка выполняется и без изменений}
    points: 0
    play: *sale
    expect:
      equals:
        run: {exit: 2}
    advice:
      en: The lab made shop-selftest fail on node2, where no setting had to change. The self-test has to run every time, so it cannot be a handler or wait for a change.
      ru: Лаборатория сделала так, что shop-selftest не проходит на node2, где настройки менять не нужно. Самопроверка должна выполняться при каждом запуске, поэтому она не может быть обработчиком или ждать изменений.
