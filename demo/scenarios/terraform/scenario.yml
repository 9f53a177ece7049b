format: 1
order: 530
topic: {en: Where other tools take over, ru: Где начинаются другие инструменты}
title: {en: "Terraform owns the inventory, Ansible uses it", ru: "Инвентарём владеет Terraform, пользуется — Ansible"}
requires:
  - any_of: [tofu, terraform]
    install:
      en: |
        Install OpenTofu or Terraform. With conda-forge, which also has the provider:
        micromamba create -p ~/tofu -c conda-forge opentofu terraform-provider-local && export PATH=~/tofu/bin:$PATH
      ru: |
        Установите OpenTofu или Terraform. Из conda-forge, где есть и провайдер:
        micromamba create -p ~/tofu -c conda-forge opentofu terraform-provider-local && export PATH=~/tofu/bin:$PATH
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}
    explain:
      en: Earlier nodes are replaced, so the experiments work in any order.
      ru: Прежние узлы заменены, поэтому опыты можно проводить в любом порядке.

  - id: create
    title: {en: Let Terraform write the inventory, ru: Terraform пишет инвентарь}
    local: {script: tf.sh, args: [apply, -auto-approve]}
    explain:
      en: The inventory is a resource like any other, and its content is kept in the state.
      ru: Инвентарь — такой же ресурс, как остальные, и его содержимое хранится в состоянии.
    advice:
      en: The provider hashicorp/local is needed too. Where its registry cannot be reached, install terraform-provider-local from conda-forge beside the program.
      ru: Нужен ещё провайдер hashicorp/local. Если его реестр недоступен, установите terraform-provider-local из conda-forge рядом с программой.

  - id: mode
    title: {en: Look at the file's mode, ru: Смотрим на права файла}
    local:
      run: ls -l "$LAB_WORK/inventory.ini" | cut -c1-10
    expect:
      equals:
        run: {output: -rwxr-xr-x}
    explain:
      en: "By default local_file allows everything, less the umask: readable by all, and executable. Set file_permission if it holds anything private."
      ru: "По умолчанию local_file разрешает всё за вычетом umask: файл читают все, и он исполняемый. Если в нём есть что скрывать, задайте file_permission."

  - id: apply
    title: {en: Use that inventory with Ansible, ru: Запускаем Ansible с этим инвентарём}
    play: {playbook: site.yml, inventory: [$LAB_WORK/inventory.ini]}
    expect:
      equals:
        all: {ok: 1, changed: 1}
    explain:
      en: Terraform knows which machines exist. Ansible takes care of what is inside them.
      ru: Terraform знает, какие машины существуют. Ansible отвечает за то, что у них внутри.

  - id: roles
    title: {en: Look at the nodes, ru: Смотрим на узлы}
    probe:
      read:
        role:
          command: cat /etc/role 2>/dev/null || echo absent
          label: {en: role, ru: роль}
    expect:
      equals:
        all: {role: web}
        node3: {role: db}
    explain:
      en: The roles from main.tf have reached the nodes.
      ru: Роли из main.tf дошли до узлов.

  - id: edit
    title: {en: Add a host to the inventory by hand, ru: Дописываем хост в инвентарь вручную}
    local:
      run: echo node4 role=web >> "$LAB_WORK/inventory.ini"
    explain:
      en: It is the quickest way, and now there are two sources of truth.
      ru: Так быстрее всего — и источников истины стало два.

  - id: plan
    title: {en: Ask Terraform for a plan, ru: Просим у Terraform план}
    local: {script: tf.sh, args: [plan, -detailed-exitcode]}
    expect:
      equals:
        run: {exit: 2}
    explain:
      en: "This exit code means that there is something to change: to Terraform, our edit is drift."
      ru: "Этот код выхода значит «есть что менять»: для Terraform наша правка — дрейф."

  - id: overwrite
    title: {en: Apply the plan, ru: Применяем план}
    local: {script: tf.sh, args: [apply, -auto-approve]}
    explain:
      en: The file is made anew from main.tf.
      ru: Файл создаётся заново из main.tf.

  - id: gone
    title: {en: Read the inventory, ru: Читаем инвентарь}
    local:
      run: cat "$LAB_WORK/inventory.ini"
    expect:
      equals:
        run:
          output: |
            node1 role=web
            node2 role=web
            node3 role=db
    explain:
      en: The edit is gone. Change a generated file at its source.
      ru: Правка исчезла. Сгенерированный файл меняют в его источнике.
