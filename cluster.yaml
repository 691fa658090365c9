# A Ray cluster on AWS for clinsts: `ray up cluster.yaml`, from the root of a checkout.
# Fill in each REPLACE-ME first. docs/cluster.md says what they are.
cluster_name: clinsts
max_workers: 12
idle_timeout_minutes: 5
# `ray up` gives every node the token in ~/.ray/auth_token, and makes one if there is none.
auth_mode: token

provider:
  type: aws
  region: us-east-1
  # Reach the head from inside the VPC.
  use_internal_ips: true
  # A stopped node would keep its disk, and with it any notes that Ray spilled there.
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

docker:
  container_name: clinsts
  image: rayproject/ray:2.61.0-py311-cpu
  run_options:
    - --ulimit nofile=65536:65536
    - --volume /mnt/shared:/mnt/shared
    # Models are downloaded and converted once, for every node.
    - --env HF_HOME=/mnt/shared/cache/huggingface
    - --env XDG_CACHE_HOME=/mnt/shared/cache
    - --env AWS_REGION=us-east-1
    - --env ARROW_DEFAULT_MEMORY_POOL=system
    - --env RAY_USAGE_STATS_ENABLED=0
    - --env RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9/

head_node_type: head
available_node_types:
  head:
    resources: {}
    max_workers: 0
    node_config:
      <<: &every_node
        # Ray's default image is of Ubuntu 18.04, and its driver is too old for PyTorch's CUDA 13.
        ImageId: ami-REPLACE-ME
        # With no group named, Ray makes one that opens port 22 to the world.
        NetworkInterfaces:
          - DeviceIndex: 0
            SubnetId: subnet-REPLACE-ME
            Groups: [sg-REPLACE-ME]
            AssociatePublicIpAddress: false
        # Two hops let a container reach its node's credentials.
        MetadataOptions: {HttpTokens: required, HttpPutResponseHopLimit: 2}
        BlockDeviceMappings:
          - DeviceName: /dev/sda1
            Ebs: {VolumeSize: 200, Encrypted: true}
      InstanceType: m7a.xlarge
      IamInstanceProfile: {Name: clinsts-head}
  cpu:
    resources: {}
    min_workers: 0
    max_workers: 10
    node_config:
      <<: *every_node
      InstanceType: m7a.4xlarge
      # Ray gives a role to the head alone.
      IamInstanceProfile: {Name: clinsts-worker}
  gpu:
    resources: {}
    min_workers: 0
    max_workers: 2
    docker:
      worker_image: rayproject/ray:2.61.0-py311-gpu
    node_config:
      <<: *every_node
      InstanceType: g6.2xlarge
      IamInstanceProfile: {Name: clinsts-worker}

# Notes, results and model caches live here, at the same path on every node.
initialization_commands:
  - which mount.nfs4 || (sudo apt-get update && sudo apt-get install -y nfs-common)
  - sudo mkdir -p /mnt/shared
  - >-
    mountpoint -q /mnt/shared ||
    sudo mount -t nfs4 -o nfsvers=4.1,hard fs-REPLACE-ME.efs.us-east-1.amazonaws.com:/ /mnt/shared
  # The user in Ray's images.
  - sudo chown 1000 /mnt/shared

# The checkout is installed on every node, for its dependencies.
file_mounts:
  ~/clinsts: .
rsync_exclude: [.git, .venv]
rsync_filter: [.gitignore]
setup_commands:
  - pip install --constraint ~/clinsts/constraints.txt ~/clinsts

# The dashboard runs any code that it is sent. It listens on loopback, for `ray dashboard` to tunnel.
head_start_ray_commands:
  - ray stop
  - >-
    ray start --head --port=6379 --object-manager-port=8076 --dashboard-host=127.0.0.1
    --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379 --object-manager-port=8076
