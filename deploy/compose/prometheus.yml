global:
  scrape_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: timepoint
    dns_sd_configs:
      - names: [edge, graph-proxy, generation, ledger-client, time, scheduling]
        type: A
        port: 8000
