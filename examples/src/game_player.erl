%% A player's body, as a value in its scene's state. The player's own process, which in a real server would hold the
%% connection, receives `{game, Scene, Event}'.
%%
%% A player may click anywhere on the map, so these searches go to the pool, where they can't make a tick late.
-module(game_player).

-export([new/2, at/1, walk_to/3, answered/4, tick/1, blocked/3, remove/1]).

-export_type([player/0, event/0]).

-record(player, {
          pid :: pid(),
          monitor :: reference(),
          at :: lib_path:cell(),
          doing = standing :: standing | {searching, reference()} | {walking, [lib_path:cell()]},
          goal :: lib_path:cell() | undefined
         }).

-opaque player() :: #player{}.

%% A player who can't get to the goal stops as near to it as there is a way.
-type event() :: {stopped, lib_path:cell()} | {no_path, Why :: term()} | {hit, brute | archer}.


-spec new(pid(), lib_path:cell()) -> player().
new(Pid, At) -> #player{pid = Pid, monitor = monitor(process, Pid), at = At}.


-spec at(player()) -> lib_path:cell().
at(#player{at = At}) -> At.


%% A new click replaces the last one, whose answer then never comes.
-spec walk_to(lib_path:cell(), lib_path_grid:grid(), player()) -> player().
walk_to(Goal, Grid, #player{at = At} = Player) ->
    cancel_search(Player),
    Request = lib_path_pool:request(game_paths, Grid, At, Goal, #{partial => true, timeout => 500}),
    Player#player{doing = {searching, Request}, goal = Goal}.


%% Takes the pool's reply, if it is to this player's request.
-spec answered(reference(), lib_path_pool:reply() | {error, pool_down}, lib_path_grid:grid(), player()) -> player().
answered(Request, Reply, Grid, #player{doing = {searching, Request}} = Player) ->
    Standing = Player#player{doing = standing},
    case Reply of
        {ok, Cells, _Cost} -> follow(Cells, Grid, Standing);
        {partial, _Why, Cells, _Cost} -> follow(Cells, Grid, Standing);
        {error, Why} -> tell({no_path, Why}, Standing)
    end;
answered(_Request, _Reply, _Grid, Player) ->
    Player.


%% A door may have closed while the reply was on its way.
follow([_At | Steps] = Cells, Grid, Player) ->
    case lib_path_geometry:check_move(Grid, Cells) of
        {ok, _Length} -> Player#player{doing = {walking, Steps}};
        {blocked, _LastFree, _Hit} -> walk_to(Player#player.goal, Grid, Player)
    end.


-spec tick(player()) -> player().
tick(#player{doing = {walking, [Next | Steps]}} = Player) -> Player#player{at = Next, doing = {walking, Steps}};
tick(#player{doing = {walking, []}, at = At} = Player) -> tell({stopped, At}, Player#player{doing = standing});
tick(Player) -> Player.


%% A door has closed on this cell.
-spec blocked(lib_path:cell(), lib_path_grid:grid(), player()) -> player().
blocked(Cell, Grid, #player{doing = {walking, Steps}, goal = Goal} = Player) ->
    case lists:member(Cell, Steps) of
        true -> walk_to(Goal, Grid, Player);
        false -> Player
    end;
blocked(_Cell, _Grid, Player) ->
    Player.


-spec remove(player()) -> ok.
remove(#player{monitor = Monitor} = Player) ->
    demonitor(Monitor, [flush]),
    cancel_search(Player).


cancel_search(#player{doing = {searching, Request}}) -> lib_path_pool:cancel(game_paths, Request);
cancel_search(#player{}) -> ok.


tell(Event, #player{pid = Pid} = Player) ->
    Pid ! {game, self(), Event},
    Player.
