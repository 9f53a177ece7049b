format: 1
order: 175
title: {en: Close all ports but two, ru: 'Закрыть все порты, кроме двух'}
exercise:
  task:
    en: |
      `node1`, in the group `web`, runs the shop and its database, and anyone can connect to either.
      Give it a firewall with `site.yml` and `templates/nftables.conf.j2`:

      1. Other nodes reach only two of its TCP ports: 22 for SSH, and `shop_port`. The rest are
         closed, also those on which a program starts to listen later.
      2. `node1` itself still reaches its database at `127.0.0.1:6379`, and can connect to other nodes.
      3. A second run changes nothing.
      4. With another `shop_port`, one run opens that port and closes the old one.
      5. After a reboot the same ports are open, with no further run.

      The lab tries the ports from `node2`. Grading uses the original inventory.

      ## Rules of nftables

      Firewall rules live in the kernel, which forgets them at a reboot. The service `nftables` loads
      them from `/etc/nftables.conf` when it is started or reloaded. It is installed, but neither
      running nor enabled. These rules keep one network away from a mail server:

      ```text
      flush ruleset

      table inet filter {
          chain input {
              type filter hook input priority filter; policy accept;
              ip saddr 192.0.2.0/24 tcp dport 25 drop
          }
      }
      ```

      `flush ruleset` removes the rules that were loaded before. Each incoming packet goes down the
      chain until a rule says `accept` or `drop`, and if none does, the `policy` decides. Besides
      ports, a rule can pick `iif lo`, which is what the node sends to itself, or
      `ct state established,related`, which includes the replies to the node's own connections.

      Try it with `c`: after `ansible-playbook site.yml`, `ssh node2 open-ports node1` should print
      `22 8080`. Ansible needs port 22 too. If you lock yourself out, `lab exercise try` gives you new
      nodes.

      Read more: `ansible-doc systemd_service`, and `ssh node1 /usr/sbin/nft --help`
    ru: |
      На `node1` из группы `web` работают магазин и его база данных, и подключиться к ним может кто
      угодно. Настройте там межсетевой экран в `site.yml` и `templates/nftables.conf.j2`:

      1. Другим узлам доступны только два его TCP-порта: 22 для SSH и `shop_port`. Остальные закрыты,
         в том числе те, которые какая-нибудь программа займёт позже.
      2. Самому `node1` по-прежнему доступны его база на `127.0.0.1:6379` и другие узлы.
      3. Второй запуск ничего не меняет.
      4. При другом `shop_port` один запуск открывает новый порт и закрывает старый.
      5. После перезагрузки открыты те же порты, и запускать плейбук для этого не нужно.

      Лаборатория проверяет порты с `node2`. При проверке берётся исходный инвентарь.

      ## Правила nftables

      Правила межсетевого экрана живут в ядре, и при перезагрузке оно их забывает. Служба `nftables`
      загружает их из `/etc/nftables.conf`, когда запускается или перечитывает настройки. Она
      установлена, но не запущена и не включена. Вот правила, которые не пускают одну сеть к
      почтовому серверу:

      ```text
      flush ruleset

      table inet filter {
          chain input {
              type filter hook input priority filter; policy accept;
              ip saddr 192.0.2.0/24 tcp dport 25 drop
          }
      }
      ```

      `flush ruleset` удаляет правила, загруженные раньше. Каждый входящий пакет идёт по цепочке,
      пока какое-нибудь правило не скажет `accept` (принять) или `drop` (отбросить). Если такого нет,
      решает `policy`. Правило может отбирать пакеты не только по порту: `iif lo` — это то, что узел
      шлёт сам себе, а под `ct state established,related` попадают ответы на его собственные
      соединения.

      Попробуйте, нажав `c`: после `ansible-playbook site.yml` команда `ssh node2 open-ports node1`
      должна напечатать `22 8080`. Порт 22 нужен и самому Ansible. Если вы закрыли себе вход,
      `lab exercise try` даст новые узлы.

      Подробнее: `ansible-doc systemd_service` и `ssh node1 /usr/sbin/nft --help`
  why:
    en: >-
      `policy drop` closes whatever nobody thought of, so the rules list only what is allowed. The
      whole file is loaded in one step, and there is no moment when SSH is shut out. Without
      `flush ruleset`, a reload would add to the old rules, and an old port would stay open. The
      enabled service loads the same file at boot, which a command such as `nft add rule` would not
      outlive. `validate` catches a typo, but not a rule that locks you out.
    ru: >-
      `policy drop` закрывает всё, о чём никто не подумал, поэтому в правилах перечислено только
      разрешённое. Файл загружается целиком за один шаг, и SSH не закрывается ни на миг. Без
      `flush ruleset` новые правила добавлялись бы к старым, и прежний порт остался бы открыт.
      Включённая служба загрузит тот же файл после перезагрузки, а правило от `nft add rule` её бы не
      пережило. `validate` поймает опечатку, но не правило, которое закроет вам вход.
  hints:
    - en: 'Drop everything, and list the exceptions. The playbook is the usual one for a service: a template, a handler, and a task that keeps the service started and enabled.'
      ru: 'Отбрасывайте всё и перечислите исключения. Плейбук такой же, как для любой службы: шаблон, обработчик и задача, которая держит службу запущенной и включённой.'
    - en: 'Begin with the example, and change its policy to drop. It then needs four rules that end in accept: for the node itself, for replies, for SSH and for the shop.'
      ru: 'Возьмите пример и замените в нём policy на drop. Затем нужны четыре правила с accept на конце: для самого узла, для ответов, для SSH и для магазина.'
    - en: 'The rules, one to a line, are "iif lo accept", "ct state established,related accept", "tcp dport 22 accept" and the same for {{ shop_port }}. The handler gives nftables state: reloaded.'
      ru: 'Правила, по одному в строке: «iif lo accept», «ct state established,related accept», «tcp dport 22 accept» и такое же для {{ shop_port }}. В обработчике службе nftables нужен state: reloaded.'
  wording:
    - {en: Only SSH and the shop are open, ru: Открыты только SSH и магазин}
    - {en: Write the rules here., ru: Напишите правила здесь.}
    - {en: The rules are saved, ru: Правила сохранены}
    - en: The rules are loaded, also after a reboot
      ru: Правила загружены, в том числе после перезагрузки
    - {en: Reload the rules, ru: Перечитать правила}
    - en: Write your tasks here, indented as this line is.
      ru: Пишите задачи здесь, с таким же отступом, как у этой строки.
steps:
  - id: fresh
    title: {en: Start blank nodes, ru: Поднимаем чистые узлы}
    fresh: {nodes: 2, systemd: true}

  - id: introduce
    title: {en: Tell the nodes each other's addresses, ru: Сообщаем узлам адреса друг друга}
    play: {playbook: introduce.yml}

  # The kernel accepts a connection however busy the listener is, so a short wait is enough.
  - id: prepare
    title: {en: Start the shop and its database on node1, ru: Запускаем на node1 магазин и его базу}
    shell:
      all: |
        sudo sh -e <<'END'
        cat > /usr/local/bin/open-ports <<'SCRIPT'
        #!/usr/bin/python3
        """open-ports HOST [PORT...] prints those of the ports that take a connection."""
        import select, socket, sys, time

        links = {}
        for port in sys.argv[2:] or ["22", "6379", "8080", "8081"]:
            links[port] = socket.socket()
            links[port].setblocking(False)
            links[port].connect_ex((sys.argv[1], int(port)))
        deadline = time.monotonic() + 1.5
        found = []
        for port, link in links.items():
            has_answered = select.select([], [link], [], max(0, deadline - time.monotonic()))[1]
            if has_answered and not link.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                found.append(port)
        print(" ".join(found) or "none")
        SCRIPT
        chmod 755 /usr/local/bin/open-ports
        [ "$(hostname)" = node1 ] || exit 0
        echo 6379 8080 8081 > /etc/shop-ports
        cat > /usr/local/bin/shop <<'SCRIPT'
        #!/usr/bin/python3
        import contextlib, os, select, socket

        ports = open("/etc/shop-ports").read().split()
        servers = [socket.create_server(("", int(port))) for port in ports]
        if not os.fork():
            while True:
                for server in select.select(servers, [], [])[0]:
                    with contextlib.suppress(OSError), server.accept()[0] as client:
                        client.settimeout(2)
                        client.recv(4096)
                        client.sendall(b"HTTP/1.0 200 OK\r\n\r\nThe shop is open\n")
        SCRIPT
        chmod 755 /usr/local/bin/shop
        cat > /etc/systemd/system/shop.service <<'UNIT'
        [Service]
        Type=forking
        ExecStart=/usr/local/bin/shop

        [Install]
        WantedBy=multi-user.target
        UNIT
        systemctl enable --quiet --now --no-reload shop
        END

  - id: apply
    title: {en: 'The playbook succeeds, and SSH still works', ru: 'Плейбук выполняется без ошибок, и SSH по-прежнему работает'}
    play: &play {playbook: starter/site.yml, inventory: [inventory.ini], snapshot: true}
    expect:
      claims: [runs]

  - id: listen
    title: {en: Start listening on one more port, ru: Занимаем ещё один порт}
    shell:
      node1: echo 9100 | sudo tee -a /etc/shop-ports && sudo systemctl restart shop

  - id: state
    title: {en: Only SSH and the shop are open to others, ru: Снаружи открыты только SSH и магазин}
    probe:
      nodes: [node2]
      read:
        ports:
          command: &scan open-ports node1 22 6379 8080 8081 9100
          label: &open {en: open ports of node1, ru: открытые порты node1}
          advice:
            en: The chain has to accept port 22 and shop_port from any address, and drop the other ports.
            ru: Цепочка должна принимать порт 22 и shop_port с любого адреса, а остальные порты отбрасывать.
          if_found:
            22 6379 8080 8081 9100:
              en: 'Nothing is closed. The policy may still be accept, or a rule may accept everything. Or the rules are not loaded: the service nftables reads /etc/nftables.conf only when it is started or reloaded.'
              ru: 'Не закрыто ничего. Возможно, в policy осталось accept или какое-то правило принимает всё. Либо правила не загружены: служба nftables читает /etc/nftables.conf, только когда запускается или перечитывает настройки.'
            '* 9100':
              en: The lab started a program on port 9100 after the run, and it can be reached. A list of ports to close is never complete. Use policy drop, and accept only what is needed.
              ru: После запуска лаборатория заняла порт 9100, и он оказался доступен. Список закрываемых портов никогда не бывает полным. Задайте policy drop и принимайте только нужное.
    expect:
      equals:
        node2: {ports: 22 8080}

  - id: inside
    title: {en: node1 reaches its database and other nodes, ru: Узлу node1 доступны его база и другие узлы}
    points: 0
    probe:
      nodes: [node1]
      read:
        database:
          command: open-ports 127.0.0.1 6379 | grep -q 6379 && echo yes || echo no
          label: {en: reaches its database, ru: база доступна}
          advice:
            en: What a node sends to itself goes through the firewall too. It comes in on the interface lo, which needs a rule that accepts it.
            ru: То, что узел шлёт сам себе, тоже проходит через межсетевой экран. Эти пакеты приходят с интерфейса lo, и для него нужно разрешающее правило.
        outward:
          command: open-ports node2 22 | grep -q 22 && echo yes || echo no
          label: {en: reaches node2, ru: node2 доступен}
          advice:
            en: The replies to node1's own connections are incoming packets too, and may be dropped. Accept ct state established,related, and leave outgoing packets alone.
            ru: Ответы на соединения самого node1 — тоже входящие пакеты, и они, возможно, отбрасываются. Принимайте ct state established,related, а исходящие пакеты не ограничивайте.
    expect:
      equals:
        node1: {database: 'yes', outward: 'yes'}

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    play: *play
    expect:
      claims: [idempotent, runs]

  - id: other
    title: {en: Run it with another port, ru: Запускаем с другим портом}
    play: {playbook: starter/site.yml, inventory: [inventory.ini], args: [-e, shop_port=8081]}

  - id: followed
    title:
      en: One run opens the new port and closes the old one
      ru: Один запуск открывает новый порт и закрывает старый
    probe:
      nodes: [node2]
      read:
        ports:
          command: *scan
          label: *open
          advice:
            en: The lab changed shop_port to 8081. The port may be typed into the rules, or there may be no handler that reloads them.
            ru: Лаборатория заменила shop_port на 8081. Возможно, порт вписан прямо в правила или нет обработчика, который их перечитывает.
          if_found:
            22 8080 8081:
              en: The old port is still open. Loading a file adds to the rules in the kernel, unless the file begins with flush ruleset.
              ru: Старый порт всё ещё открыт. Если файл не начинается с flush ruleset, его правила добавляются к тем, что уже есть в ядре.
    expect:
      equals:
        node2: {ports: 22 8081}

  - id: survives
    title: {en: The rules are back after a reboot, ru: После перезагрузки правила на месте}
    play: {playbook: starter/site.yml, inventory: [inventory.ini]}
    expect:
      claims: [survives]

  - id: back
    title: {en: The same ports are open after the reboot, ru: После перезагрузки открыты те же порты}
    points: 0
    probe:
      nodes: [node2]
      read:
        ports:
          command: *scan
          label: *open
    expect:
      same_as: {step: followed}
    advice:
      en: 'The lab has just rebooted the node. The rules come back only if they are in /etc/nftables.conf, and the service nftables has enabled: true.'
      ru: 'Лаборатория только что перезагрузила узел. Правила вернутся, только если они записаны в /etc/nftables.conf, а у службы nftables есть enabled: true.'

  # Replies arrive at ports of this range, which tempts an answer to open the whole of it.
  - id: listen-high
    title: {en: Start listening on a high port, ru: Занимаем порт с большим номером}
    shell:
      node1: echo 40000 | sudo tee -a /etc/shop-ports && sudo systemctl restart shop

  - id: high
    title: {en: A high port is closed too, ru: Порт с большим номером тоже закрыт}
    probe:
      nodes: [node2]
      read:
        ports:
          command: open-ports node1 22 40000
          label: *open
    expect:
      equals:
        node2: {ports: 22}
    advice:
      en: The lab started a program on port 40000, which has to be closed like the rest. Replies need no open range of ports, since ct state established,related lets them in.
      ru: Лаборатория заняла порт 40000, и он должен быть закрыт, как и остальные. Открывать диапазон портов ради ответов не нужно, их пропускает ct state established,related.
