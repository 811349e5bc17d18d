- insert:
    - id: concierge
      name: dsh-concierge
