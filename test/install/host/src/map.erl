-module(map).

-export([get/2, get_min_x/0, get_max_x/0, get_min_z/0, get_max_z/0]).


get(1, 0) -> 1;
get(_, _) -> 0.


get_min_x() -> 0.


get_max_x() -> 2.


get_min_z() -> 0.


get_max_z() -> 1.
