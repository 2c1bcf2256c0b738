%% The application, and its supervision tree:
%%
%%   game_sup
%%     game_town       a scene that is always there
%%     game_dungeons   a scene for each dungeon that is open
-module(game).

-behaviour(application).
-behaviour(supervisor).

-export([start/2, stop/1, init/1]).


start(_Type, _Args) -> supervisor:start_link({local, game_sup}, ?MODULE, []).


stop(_State) -> ok.


init([]) ->
    Children = [#{id => game_town, start => {game_scene, start_link, [game_town, game_level:read(town)]}},
                #{id => game_dungeons, start => {game_dungeons, start_link, []}, type => supervisor}],
    {ok, {#{strategy => one_for_one}, Children}}.
