- insert:
    - id: concierge
      name: 'dsh-concierge'
    - id: concierge-stand-in
      name: 'dsh-concierge/stand-in'
