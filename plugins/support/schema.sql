create table customers (
    id integer primary key,
    name text not null,
    email text not null,
    plan text not null,
    joined date not null
);

create table tickets (
    id integer primary key,
    customer_id integer not null references customers (id),
    topic text not null, -- the name of a help article
    subject text not null,
    opened date not null,
    closed date,
    resolution text
);

create index tickets_by_customer on tickets (customer_id);

-- Sample data.
insert into customers values
    (1, 'Customer 1', 'customer1@example.com', 'team', '2025-03-10'),
    (2, 'Customer 2', 'customer2@example.com', 'free', '2026-01-22'),
    (3, 'Customer 3', 'customer3@example.com', 'team', '2026-06-05');

insert into tickets values
    (101, 1, 'password', 'Reset link has expired', '2026-02-02', '2026-02-02', 'Sent a new link'),
    (102, 1, 'billing', 'Card was declined', '2026-10-01', '2026-10-03', 'Customer added a new card'),
    (103, 1, 'billing', 'Charged twice in November', '2026-11-04', null, null),
    (104, 2, 'export', 'Export file is empty', '2026-11-12', null, null);
