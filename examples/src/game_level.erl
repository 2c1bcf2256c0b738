%% A level is what a scene starts from: priv/NAME.txt is its map, and priv/NAME.config what stands on it.
-module(game_level).

-export([read/1]).

-export_type([level/0]).

-type level() :: #{
                   name := atom(),
                   grid := lib_path_grid:grid(),
                   entrance := lib_path:cell(),
                   doors := #{atom() => lib_path:cell()},
                   monsters := [game_monster:spec()]
                  }.


-spec read(atom()) -> level().
read(Name) ->
    Base = filename:join(code:priv_dir(game), Name),
    {ok, Contents} = file:consult(Base ++ ".config"),
    %% Doors start closed. Water stops a monster, but not its arrows.
    Legend = #{"+" => wall, "~" => pit},
    case lib_path_grid:new({file, Base ++ ".txt"}, #{legend => Legend}) of
        {ok, Grid} -> maps:from_list([{name, Name}, {grid, Grid} | Contents]);
        {error, Reason} -> error({bad_level, Name, lib_path:format_error(Reason)})
    end.
