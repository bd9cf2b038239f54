beans:
    path: .beans
    prefix: shop-
    id_length: 4
    default_status: todo
    default_type: task
