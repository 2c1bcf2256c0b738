%% Members that get a new random goal each time they arrive, and tight maps to try them on.
-module(bench_roaming).

-export([run/4, plain/3, floors/1, rooms/0, maze/1]).


%% Gives the `arrivals' a tick, the `mean' and `longest' tick in ms, and the longest `journey' in ticks, ended or not.
run(Grid, Floors, Count, Ticks) ->
    Crowd = lib_path_crowd:new(Grid),
    Order = fun(Id) -> ok = lib_path_crowd:order(Crowd, Id, draw(Floors)) end,
    Ids = lists:seq(1, Count),
    [ Order(Id) || {Id, Start} <- lists:zip(Ids, starts(Floors, Count)), ok <- [lib_path_crowd:put(Crowd, Id, Start)] ],
    Tick = fun(Now, {Since, Journeys}) ->
                   {Time, Arrived} = timer:tc(fun() ->
                                                      #{arrived := Done} = lib_path_crowd:tick(Crowd),
                                                      lists:foreach(Order, Done),
                                                      Done
                                              end),
                   Ended = [ Now - map_get(Id, Since) || Id <- Arrived ],
                   {Time, {maps:merge(Since, maps:from_list([ {Id, Now} || Id <- Arrived ])), Ended ++ Journeys}}
           end,
    {Times, {Began, Lengths}} = lists:mapfoldl(Tick, {maps:from_keys(Ids, 0), []}, lists:seq(1, Ticks)),
    #{
      arrivals => length(Lengths) / Ticks,
      mean => lists:sum(Times) / Ticks / 1000,
      longest => lists:max(Times) / 1000,
      journey => lists:max([Ticks - lists:min(maps:values(Began)) | Lengths]),
      bytes => map_get(bytes, lib_path_crowd:info(Crowd))
     }.


%% The arrivals a tick of plain PIBT.
plain({Grid, Floors}, Count, Ticks) ->
    plain_pibt:arrivals(Grid, starts(Floors, Count), fun() -> draw(Floors) end, Ticks) / Ticks.


draw(Floors) -> element(rand:uniform(tuple_size(Floors)), Floors).


starts(Floors, Count) ->
    test_map:seed(1),
    lists:sublist(test_map:shuffled(tuple_to_list(Floors)), Count).


%% The cells of the largest region that a few draws find, as a tuple.
floors({Map, Grid}) ->
    test_map:seed(1),
    Regions = [ lib_path_search:reachable(Grid, test_map:random_floor(Map), 1.0e9) || _ <- lists:seq(1, 5) ],
    {_, Largest} = lists:max([ {length(Region), Region} || Region <- Regions ]),
    list_to_tuple([ Cell || {Cell, _} <- Largest ]).


%% 6×6 rooms of 7×7 cells, with a door one cell wide in every wall between two.
rooms() ->
    test_map:seed(1),
    Doors = [ Door
              || Wall <- [8, 16, 24, 32, 40],
                 Room <- [0, 8, 16, 24, 32, 40],
                 Door <- [{Wall, Room + rand:uniform(7)}, {Room + rand:uniform(7), Wall}] ],
    test_map:new(49, 49, fun(X, Z) -> (X rem 8 =:= 0 orelse Z rem 8 =:= 0) andalso not lists:member({X, Z}, Doors) end).


%% 12×12 junctions, with corridors so wide and one way between any two places.
maze(Width) ->
    test_map:seed(1),
    Open = dig([{0, 0}], #{{0, 0} => true}),
    Half = fun(At) -> (At - 1) div (Width + 1) * 2 + (At - 1) rem (Width + 1) div Width end,
    Side = 12 * (Width + 1) + 1,
    test_map:new(Side, Side, fun(X, Z) -> X * Z =:= 0 orelse not is_map_key({Half(X), Half(Z)}, Open) end).


%% Junctions have even coordinates.
dig([], Open) ->
    Open;
dig([{X, Z} | Behind] = Trail, Open) ->
    IsNew = fun({ToX, ToZ} = To) -> min(ToX, ToZ) >= 0 andalso max(ToX, ToZ) < 24 andalso not is_map_key(To, Open) end,
    case lists:filter(IsNew, [{X + 2, Z}, {X - 2, Z}, {X, Z + 2}, {X, Z - 2}]) of
        [] ->
            dig(Behind, Open);
        Choices ->
            {NextX, NextZ} = Next = test_map:pick(Choices),
            dig([Next | Trail], Open#{Next => true, {(X + NextX) div 2, (Z + NextZ) div 2} => true})
    end.
