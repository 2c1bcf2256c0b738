#!/usr/bin/env escript
%% Draws a long path on a map file. Run by `make demo'.
-mode(compile).

-define(SAMPLES, 2000).


main([File]) ->
    ok = io:setopts([{encoding, unicode}]),
    case lib_path:load_map(demo, {file, File}) of
        ok -> demo(File);
        {error, Reason} -> fail(File, lib_path:format_error(Reason))
    end.


demo(File) ->
    {ok, Grid} = lib_path:grid(demo),
    {{X0, Z0}, {X1, Z1}} = far_apart(Grid, walkable_sample(File, Grid)),
    Search = fun() -> lib_path:astar_search(demo, X0, Z0, X1, Z1) end,
    {Micros, {Path, Cost}} = lists:min([ timer:tc(Search) || _ <- lists:seq(1, 5) ]),
    #{width := Width, height := Height} = lib_path_grid:info(Grid),
    io:format("~n~ts~n", [lib_path_grid:draw(Grid, Path)]),
    io:format("~ts, ~b×~b~n", [File, Width, Height]),
    io:format("lib_path:astar_search(demo, ~b, ~b, ~b, ~b)~n", [X0, Z0, X1, Z1]),
    io:format("~b cells, cost ~.3f, found in ~b µs (best of 5)~n", [length(Path), float(Cost), Micros]).


%% Cells spread over the map, and closer together until some can be stood on.
walkable_sample(File, Grid) ->
    #{width := Width, height := Height} = lib_path_grid:info(Grid),
    walkable_sample(File, Grid, max(1, trunc(math:sqrt(Width * Height / ?SAMPLES)))).


walkable_sample(File, _Grid, 0) ->
    fail(File, "no cell of this map can be walked on");
walkable_sample(File, Grid, Stride) ->
    #{origin := {MinX, MinZ}, width := Width, height := Height} = lib_path_grid:info(Grid),
    Columns = lists:seq(MinX, MinX + Width - 1, Stride),
    Rows = lists:seq(MinZ, MinZ + Height - 1, Stride),
    case [ {X, Z} || Z <- Rows, X <- Columns, not lists:member(lib_path_grid:get(Grid, {X, Z}), [wall, pit]) ] of
        [] -> walkable_sample(File, Grid, Stride div 2);
        Cells -> Cells
    end.


far_apart(Grid, Cells) ->
    Region = largest_region(Grid, Cells, []),
    To = farthest(hd(Region), Region),
    {farthest(To, Region), To}.


largest_region(_Grid, Cells, Largest) when length(Cells) =< length(Largest) ->
    Largest;
largest_region(Grid, [First | _] = Cells, Largest) ->
    case lists:partition(fun(Cell) -> lib_path_search:connected(Grid, First, Cell) end, Cells) of
        {Region, Rest} when length(Region) > length(Largest) -> largest_region(Grid, Rest, Region);
        {_, Rest} -> largest_region(Grid, Rest, Largest)
    end.


farthest({X0, Z0}, Cells) ->
    element(2, lists:max([ {(X - X0) * (X - X0) + (Z - Z0) * (Z - Z0), {X, Z}} || {X, Z} <- Cells ])).


fail(File, Message) ->
    io:format(standard_error, "~ts: ~ts~n", [File, Message]),
    halt(1).
