# citelens run FOLDER -- --profile slurm, or snakemake all --profile profiles/slurm. See docs/clusters.md.
# Each rule sets its own memory, time and GPU. Set no `gres` beside `gpu`: the plugin would ask for both.
executor: slurm
jobs: 200
local-cores: 4 # for the downloads, which stay on this node
retries: 2 # each with more memory and time; training goes on from its saved state
latency-wait: 60

# Short jobs of one thread share an allocation. The threads of a group add up on one node.
groups:
  hash_papers: texts
  index_words: texts
  fuse: fusing
group-components:
  texts: 2
  fusing: 5
