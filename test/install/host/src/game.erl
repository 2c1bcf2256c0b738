-module(game).

-export([start/0]).


start() ->
    io:format("host: ~w~n", [lib_path:astar_search(1, 0, 0, 2, 0)]),
    ok = lib_path:load_map(1, {module, map}),
    io:format("loaded: ~w~n", [lib_path:astar_search(1, 0, 0, 2, 0)]),
    halt().
