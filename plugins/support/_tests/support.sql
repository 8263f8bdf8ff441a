create table customers (id integer primary key, name text, plan text);
create table tickets (customer_id integer, topic text, subject text, resolution text);
insert into customers values (1, 'Customer 1', 'team');
insert into tickets values
    (1, 'billing', 'Charged twice', null),
    (1, 'billing', 'Card was declined', 'Customer added a new card');
