//! An example of a team's pack. It never writes SQL at run time: it proposes three queries, and
//! can run only those that the operator has copied to the config.

mod customer;
mod interview;

prompthost_sdk::pack!(customer::customer_support, interview::interview);
