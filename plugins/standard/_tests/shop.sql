create table orders (id integer primary key, placed date not null, cents integer not null);
insert into orders values (1, '2026-11-02', 1250), (2, '2026-12-24', 4900);
